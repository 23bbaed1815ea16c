import { readRecords } from "../agents/shared/records.ts";
import type { Source } from "../agents/source.ts";
import { asText, asTime } from "../core/json.ts";
import { jobsFile } from "../core/paths.ts";
import { parseDate } from "../core/time.ts";

/** jobs.jsonl as events for the index. */
export const jobSource: Source = {
  name: "jobs",
  roots: () => [{ path: jobsFile(), kind: "file", detail: true }],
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
          logged: { session, tool: asText(job.tool) ?? "claude", home: asText(job.home) },
        });
      },
    }),
};
