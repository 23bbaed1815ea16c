import { type CommandResult, exited } from "../agents/events.ts";
import { readRecords } from "../agents/shared/records.ts";
import type { Reader } from "../agents/source.ts";
import { namesIn } from "../core/files.ts";
import { asInteger, asText, asTime, type JsonObject } from "../core/json.ts";
import { toolOf } from "./jsonl_file.ts";

/** The audit logs, agent-history's included, as events for the index. */
export const auditReader: Reader = {
  list: ({ path }) =>
    namesIn(path).filter((name) => name.endsWith(".jsonl")).map((name) => ({ path: `${path}/${name}`, kind: "file" })),
  read: (reading) =>
    readRecords(reading, {
      record(record): void {
        const command = asText(record.command);
        if (!command) return;
        const session = asText(record.session_id) ?? "";
        const call = asText(record.tool_use_id) ?? "";
        const nth = reading.state.records = Number(reading.state.records ?? 0) + 1;
        reading.emit({
          kind: "command",
          time: asTime(record.ts) ?? 0,
          // A hook that is registered twice logs each call twice.
          key: call ? `audit ${session} ${call} ${command}` : `audit ${reading.entry.path} ${nth}`,
          call,
          command,
          cwd: asText(record.cwd),
          by: record.by === "subagent" ? "subagent" : "agent",
          notPosix: record.posix === false,
          ...resultOf(record),
          reportedFor: { tool: toolOf(record), id: session },
        });
      },
    }),
};

function resultOf(record: JsonObject): CommandResult {
  const exitCode = asInteger(record.exit_code);
  if (exitCode !== undefined) return exited(exitCode);
  if (record.background === true) return { status: "running", background: true };
  return { status: asText(record.hook_event)?.endsWith("Failure") ? "failed" : "unknown" };
}
