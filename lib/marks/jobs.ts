import { readRecords } from "../agents/shared/records.ts";
import type { Reader } from "../agents/source.ts";
import { appendLine } from "../core/files.ts";
import { asText, asTime } from "../core/json.ts";
import { withLock } from "../core/lock.ts";
import { jobsFile } from "../core/paths.ts";
import type { SessionName } from "../core/session.ts";
import { parseDate } from "../core/time.ts";
import { isDeleted } from "./deletions.ts";
import { replaceRows, toolOf } from "./jsonl_file.ts";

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

/** jobs.jsonl as events for the index. */
export const jobReader: Reader = {
  list: () => [],
  read: (reading) =>
    readRecords(reading, {
      record(job): void {
        const session = asText(job.session_id);
        const command = asText(job.command);
        if (!session || !command) return;
        const nth = reading.state.jobs = Number(reading.state.jobs ?? 0) + 1;
        reading.emit({
          kind: "command",
          time: asTime(job.ts) ?? parseDate(asText(job.date) ?? "") ?? 0,
          key: `job ${nth}`,
          call: asText(job.tool_use_id) ?? "",
          command,
          cwd: asText(job.dir),
          by: job.by === "subagent" ? "subagent" : "agent",
          background: true,
          status: "running",
          output: asText(job.output),
          reportedFor: { tool: toolOf(job), id: session },
        });
      },
    }),
};
