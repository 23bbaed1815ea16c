import type { Agent } from "../agents/agent.ts";
import type { Actor } from "../agents/events.ts";
import type { HookEvent } from "../agents/hook_event.ts";
import { appendLine, removePath } from "../core/files.ts";
import type { JsonObject } from "../core/json.ts";
import { auditFile } from "../core/paths.ts";
import { maskSecrets } from "../core/secrets/mask.ts";
import { formatSeconds } from "../core/time.ts";
import { isFiltered } from "../store/command_filter.ts";
import { isDeleted } from "./deletions.ts";

/** What agent-history's logs call the tool `claude`. */
export const EARLIER_AGENT_NAME: string = "claude-code";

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
    redacted: command !== run.command,
    by: run.by === "agent" ? undefined : run.by,
    background: run.background || undefined,
  };
}

export async function auditCommand(agent: Agent, event: HookEvent & { kind: "command" }): Promise<void> {
  const { session } = event;
  if (isDeleted(session) || await isFiltered(event.command)) return;
  const record = auditRecord({ ...event, time: Date.now(), tool: agent.name, background: event.job !== undefined });
  appendLine(auditFile(session), JSON.stringify(record));
  // `xd` records the id before it removes the log, so looking again needs no lock.
  if (isDeleted(session)) removePath(auditFile(session));
}
