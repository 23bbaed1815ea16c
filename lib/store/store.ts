// The index with all of its sources: the one way in for commands and background work.
import type { Source } from "../agents/source.ts";
import { withProgress } from "../cli/view/progress.ts";
import { messageOf } from "../core/errors.ts";
import { warn } from "../core/warnings.ts";
import { updateIndexFile, withIndex } from "../index/current_index.ts";
import type { Index } from "../index/db/database.ts";
import type { Need } from "../index/refresh/survey.ts";
import { upgradeEarlierFiles } from "../legacy/earlier_xmarks.ts";
import { jobSource } from "../marks/job_source.ts";
import { keptSource } from "../marks/kept/source.ts";
import { auditSource } from "../shell_history/audit_source.ts";

const sources: Source[] = [jobSource, auditSource, keptSource];
const ACTIVITY = "reading transcripts";

/** Answers `ask` from an index that is as current as `need` says. `ask` must only read: it may be repeated. */
export async function query<T>(need: Need, ask: (index: Index) => T): Promise<T> {
  await upgradeEarlierFiles().catch((error) => warn(`cannot upgrade the earlier xmarks files: ${messageOf(error)}`));
  return withProgress(ACTIVITY, (onProgress) => withIndex({ ...need, sources, onProgress }, ask));
}

/** Makes the index file itself current, from nothing if `rebuild` is set. */
export function updateIndex(need: Need, rebuild: boolean): Promise<void> {
  return withProgress(ACTIVITY, (onProgress) => updateIndexFile({ ...need, sources, onProgress }, rebuild));
}
