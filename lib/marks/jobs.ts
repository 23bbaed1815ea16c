import { appendLine } from "../core/files.ts";
import { withLock } from "../core/lock.ts";
import { jobsFile } from "../core/paths.ts";
import type { SessionName } from "../core/session.ts";
import { isDeleted } from "./deletions.ts";
import { replaceRows } from "./jsonl_file.ts";

/** A line of jobs.jsonl. The first seven fields are the earlier release's. */
export interface JobRow {
  date: string;
  session_id: string;
  dir: string;
  home: string;
  command: string;
  description: string | null;
  task_id: string | null;
  tool: string;
  ts: string;
  tool_use_id?: string;
  by: string;
  output?: string;
}

export function appendJob(job: JobRow): Promise<void> {
  return withLock(jobsFile(), () => {
    if (!isDeleted({ tool: job.tool, id: job.session_id })) appendLine(jobsFile(), JSON.stringify(job));
  });
}

export function removeJobs(session: SessionName): Promise<void> {
  return withLock(jobsFile(), () => replaceRows(jobsFile(), session, () => []));
}
