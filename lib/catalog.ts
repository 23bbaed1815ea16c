// The index with all of its sources: the one way in for commands and background work.
import type { Source } from "./agents/source.ts";
import { keptSource } from "./archive/kept_source.ts";
import { messageOf } from "./errors.ts";
import { auditSource } from "./history/audit_source.ts";
import type { Index } from "./index/database.ts";
import type { Need } from "./index/freshness.ts";
import { updateIndexFile, withIndex } from "./index/open.ts";
import { jobSource } from "./marks/job_source.ts";
import { upgradeEarlierFiles } from "./marks/upgrade.ts";
import { withProgress } from "./view/progress.ts";
import { warn } from "./warnings.ts";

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
