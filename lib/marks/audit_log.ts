import type { Actor } from "../agents/events.ts";
import { appendLine, readText, removePath } from "../core/files.ts";
import { type JsonObject, parseObject } from "../core/json.ts";
import { auditFile } from "../core/paths.ts";
import { MASK, maskSecrets } from "../core/secrets/mask.ts";
import type { SessionName } from "../core/session.ts";
import { formatSeconds } from "../core/time.ts";
import { isDeleted } from "./deletions.ts";
import { replaceRows, toolOf } from "./jsonl_file.ts";

/** What agent-history's logs call the tool `claude`. */
const EARLIER_AGENT_NAME = "claude-code";

export interface AuditedCall {
  time: number;
  tool: string;
  session: string;
  cwd: string | null;
  command: string;
  /** Absent for a call that no hook saw. */
  hookName?: string;
  exitCode?: number | null;
  call?: string;
  by: Actor;
  background: boolean;
  notPosix?: boolean | number;
}

/** One line of the log. The first six fields are agent-history's. */
export function auditRecord(run: AuditedCall): JsonObject {
  const command = maskSecrets(run.command);
  return {
    ts: formatSeconds(run.time),
    agent: run.tool === "claude" ? EARLIER_AGENT_NAME : run.tool,
    session_id: run.session,
    cwd: run.cwd,
    command,
    hook_event: run.hookName ?? null,
    exit_code: run.exitCode ?? null,
    tool_use_id: run.call || null,
    redacted: command.includes(MASK),
    by: run.by === "agent" ? undefined : run.by,
    background: run.background || undefined,
    posix: run.notPosix ? false : undefined,
  };
}

export function appendAuditRecord(call: AuditedCall): void {
  const session = { tool: call.tool, id: call.session };
  if (isDeleted(session)) return;
  appendLine(auditFile(session.id), JSON.stringify(auditRecord(call)));
  // `xd` records a deletion before it removes the log. So checking again after the write is enough, and needs no lock.
  if (isDeleted(session)) removeAuditLog(session);
}

/** The file is named by the id alone, so it stays if another agent's session has records in it. */
export function removeAuditLog(session: SessionName): void {
  const path = auditFile(session.id);
  const isOthers = (record: JsonObject | undefined): boolean =>
    !!record && !!session.tool && toolOf(record) !== session.tool;
  if (readText(path)?.split("\n").map(parseObject).some(isOthers)) replaceRows(path, session, () => []);
  else removePath(path);
}
