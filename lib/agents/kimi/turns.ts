import { agendaBefore, type AgendaHistory, noteAgenda } from "../shared/agenda.ts";
import type { Reading } from "../source.ts";

export interface TurnState {
  /** How many messages the user has sent. The latest one's number is the position of all that follows it. */
  turn: number;
  /** The numbers of the latest messages that were not undone. */
  live: number[];
  agendas: AgendaHistory;
  /** How much the agent may do without asking. */
  mode?: string;
  hasPerson?: boolean;
}

const MOST_TURNS_BACK = 200;

/** Counts the user's messages, takes them back, and tells whether a person or a script sent them. */
export class Turns {
  constructor(private readonly reading: Reading, private readonly state: TurnState) {}

  /**
   * Nothing marks a run of `kimi -p`. But such a run never asks for permission, and its prompts have no ids from the
   * client.
   */
  get areScripted(): boolean {
    return this.state.turn > 0 && !this.state.hasPerson;
  }

  begin(text: string, id: string | undefined): void {
    const { state, reading: { facts: { todos, approvedPlan } } } = this;
    noteAgenda(state.agendas, state.turn, { todos, approvedPlan });
    if (state.live.push(++state.turn) > MOST_TURNS_BACK) state.live.shift();
    if (state.mode !== "auto" || !id?.startsWith("msg_") || text.startsWith("/")) this.sawPerson();
  }

  /** Call this for anything that happens only on the interactive screen. */
  sawPerson(): void {
    this.state.hasPerson = true;
  }

  undo(count: number): void {
    const { state, reading: { facts, emit } } = this;
    const [from] = count > 0 ? state.live.splice(-count) : [];
    if (from === undefined) return;
    emit({ kind: "undo", from });
    const { todos, approvedPlan } = agendaBefore(state.agendas, from) ?? {};
    Object.assign(facts, { todos, approvedPlan });
  }
}
