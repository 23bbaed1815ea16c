// The to-do list and the approved plan go back to what they were when the user takes turns back.
import type { Facts } from "../events.ts";

export type Agenda = Pick<Facts, "todos" | "approvedPlan">;

/** What an agenda was at the end of each turn that changed it, oldest first. */
export type AgendaHistory<Kept extends Agenda = Agenda> = [turn: number, agenda: Kept][];

/** For an agent whose later files can take back turns of earlier ones. */
export interface FactsWithHistory extends Facts {
  agendas?: AgendaHistory;
}

const CHANGES_REMEMBERED = 30;

export function noteAgenda<Kept extends Agenda>(history: AgendaHistory<Kept>, turn: number, agenda: Kept): void {
  if (history.at(-1)?.[0] === turn) history.pop();
  if (JSON.stringify(agenda) === JSON.stringify(history.at(-1)?.[1] ?? {})) return;
  if (history.push([turn, agenda]) > CHANGES_REMEMBERED) history.shift();
}

export function agendaBefore<Kept extends Agenda>(history: AgendaHistory<Kept>, position: number): Kept | undefined {
  return history.findLast(([turn]) => turn < position)?.[1];
}

/** A file's facts without what its turns from `position` on did to the agenda. */
export function factsBefore(facts: FactsWithHistory, position: number): Facts {
  const { todos: _todos, approvedPlan: _approvedPlan, agendas, ...rest } = facts;
  return agendas ? { ...rest, ...agendaBefore(agendas, position) } : facts;
}
