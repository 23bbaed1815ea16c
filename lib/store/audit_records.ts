import { readRecords } from "../agents/shared/records.ts";
import { newReading } from "../agents/source.ts";
import { statOf } from "../core/files.ts";
import { asText, asTime, type JsonObject } from "../core/json.ts";
import { auditFile } from "../core/paths.ts";
import { maskSecrets } from "../core/secrets/mask.ts";
import type { SessionName } from "../core/session.ts";
import { auditRecord } from "../marks/audit_log.ts";
import { toolOf } from "../marks/jsonl_file.ts";
import type { Hides } from "./command_filter.ts";
import type { Run } from "./types.ts";

/** The records of a session's log. agent-history did not mask, and the filter may be newer than a record. */
export async function loggedRecords(session: SessionName, hides: Hides | undefined): Promise<JsonObject[]> {
  const path = auditFile(session.id);
  const records: JsonObject[] = [];
  if (!statOf(path)) return records;
  // A hook that is registered twice logs each call twice.
  const calls = new Set<string>();
  await readRecords(newReading({ path, kind: "file" }, "", () => {}), {
    record(record): void {
      const call = asText(record.tool_use_id);
      if (toolOf(record) === session.tool && asText(record.command) && !(call && calls.has(call))) records.push(record);
      if (call) calls.add(call);
    },
  });
  const hidden = hides?.(records.map(({ command }) => command as string));
  return records.filter((_, at) => !hidden?.[at]).map((record) => {
    const command = maskSecrets(record.command as string);
    return command === record.command ? record : { ...record, command, redacted: true };
  });
}

/** The logged records, and in the same form the commands that no hook saw, oldest first. */
export function withUnlogged(logged: JsonObject[], commands: Run[]): JsonObject[] {
  const calls = new Set<unknown>(commands.map(({ call }) => call));
  const loggedCalls = new Set(logged.map((record) => asText(record.tool_use_id)));
  const unmatched = Map.groupBy(logged.filter((record) => !calls.has(record.tool_use_id)), ({ command }) => command);
  const unlogged = commands.filter(({ call }) => !loggedCalls.has(call))
    .map((run) =>
      auditRecord({ ...run, tool: run.session.tool, session: run.session.id, background: run.background === 1 })
    )
    .filter(({ command, by }) => by === "user" || !unmatched.get(command)?.pop());
  return [...logged, ...unlogged].sort((a, b) => (asTime(a.ts) ?? 0) - (asTime(b.ts) ?? 0));
}
