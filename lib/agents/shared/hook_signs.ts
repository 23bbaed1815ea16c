// What the hooks' notes tell of open sessions, for agents that leave no better sign.
import type { ProcessTable } from "../../core/process_table.ts";
import type { HookNote, Lookout, OpenSession } from "../open_signs.ts";

/** How many milliseconds a process may seem to start before the hook that came first. */
const CLOCK_SLACK = 100;

/** A process shows one session at a time, which is that of its latest note. */
export function notedSessions(
  { notes, processes }: Lookout,
  activityOf: (note: HookNote, processes: ProcessTable) => Omit<OpenSession, "id">,
): OpenSession[] {
  const latest = new Map(notes.map((note) => [note.pid, note])).values();
  return Array.from(latest, (note) => ({ id: note.id, pid: note.pid, dir: note.dir, ...activityOf(note, processes) }));
}

/** Whether the agent has started a process since it asked, which shows that the user allowed a command. */
export function hasStartedCommand(
  { pid, time }: HookNote,
  processes: ProcessTable,
  slack: number = CLOCK_SLACK,
): boolean {
  // Outside Linux, a start is known only to the second.
  return processes.childrenOf(pid).some(({ started, startTicks }) => started >= time - slack - (startTicks ? 0 : 1000));
}
