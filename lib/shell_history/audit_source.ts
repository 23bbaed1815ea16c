import { type CommandResult, exited } from "../agents/events.ts";
import { readRecords } from "../agents/shared/records.ts";
import type { Source } from "../agents/source.ts";
import { namesIn } from "../core/files.ts";
import { asInteger, asText, asTime, type JsonObject } from "../core/json.ts";
import { auditDir } from "../core/paths.ts";
import { EARLIER_AGENT_NAME } from "../marks/audit_log.ts";

/** The audit logs, agent-history's included, as events for the index. */
export const auditSource: Source = {
  name: "audit",
  roots: () => [{ path: auditDir(), kind: "folder", detail: true }],
  list: ({ path }) =>
    namesIn(path).filter((name) => name.endsWith(".jsonl")).map((name) => ({ path: `${path}/${name}`, kind: "file" })),
  read: (reading) =>
    readRecords(reading, {
      record(record): void {
        const command = asText(record.command);
        if (!command) return;
        const session = asText(record.session_id) ?? "";
        const call = asText(record.tool_use_id) ?? "";
        const agent = asText(record.agent) ?? EARLIER_AGENT_NAME;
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
          ...resultOf(record),
          logged: { session, tool: agent === EARLIER_AGENT_NAME ? "claude" : agent },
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
