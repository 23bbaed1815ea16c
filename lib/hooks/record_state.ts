import type { Agent } from "../agents/agent.ts";
import type { HookEvent } from "../agents/hook_event.ts";
import type { HookNote, Request } from "../agents/open_signs.ts";
import { usualHome } from "../agents/shared/homes.ts";
import { ProcessTable } from "../core/process_table.ts";
import { isDeleted } from "../marks/deletions.ts";
import { readNote, removeDeadNotes, removeNote, writeNote } from "../marks/hook_notes.ts";
import { OpenSessions } from "../store/open_sessions.ts";
import type { Store } from "../store/store.ts";

/** What may stand between an agent and its hook. */
const SHELL = /^-?(?:(?:ba|da|z|k|a|t?c)?sh|fish|nu|pwsh|env|xmarks-hook)$/;

/** Notes which process holds a session, and in which home, until the session ends. */
export function recordState(agent: Agent, { kind, session: id, home, dir, transcript }: HookEvent): void {
  const session = { tool: agent.name, id };
  if (kind === "end") return removeNote(session);
  // An agent that records all of its own state needs a note only so that `xmarks status` learns of an unusual home.
  const needsNote = agent.open?.request || agent.open?.isPartial || home !== usualHome(agent.homes);
  if (kind === "command" || !needsNote) return;
  const processes = new ProcessTable();
  if (kind === "start") removeDeadNotes(processes);
  const holder = processes.lineOf(Deno.ppid).find(({ name }) => !SHELL.test(name));
  if (!holder) return;
  const { pid, startTicks } = holder;
  const { machine } = processes;
  const note = { ...session, home, dir, transcript, event: kind, time: hookStart(), pid, startTicks, machine };
  const shown = kind === "prompt" ? agent.open?.sessions({ home, notes: [note], processes }) : undefined;
  keep({ ...note, client: shown?.find((each) => each.id === id)?.pid });
}

export async function recordRequest(store: Store, agent: Agent, seen: Request & { session: string }): Promise<void> {
  const { session: id, ...request } = seen;
  const note = readNote({ tool: agent.name, id });
  if (!note) return;
  request.pending = await store.part(OpenSessions).shownText(request.pending);
  keep({ ...note, event: "request", time: hookStart(), request });
}

function hookStart(): number {
  return Math.round(performance.timeOrigin);
}

/** Hooks run in parallel, so an earlier one may finish later. */
function keep(note: HookNote): void {
  if (!isDeleted(note) && (readNote(note)?.time ?? 0) <= note.time) writeNote(note);
}
