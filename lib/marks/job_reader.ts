import { readRecords } from "../agents/shared/records.ts";
import type { Reader } from "../agents/source.ts";
import { asText, asTime } from "../core/json.ts";
import { parseDate } from "../core/time.ts";
import { toolOf } from "./jsonl_file.ts";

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
