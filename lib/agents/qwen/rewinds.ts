// A `rewind` record names as its parent the last record that still stands. All between the two is undone.
import { type Agenda, agendaBefore, type AgendaHistory, noteAgenda } from "../shared/agenda.ts";
import { readRecords } from "../shared/records.ts";
import { newReading, type Reading } from "../source.ts";

interface State {
  records?: number;
  agendas?: AgendaHistory;
}

/** A record's position is its number in the file. */
export class Rewinds {
  readonly #state: State;
  /** The ids of this pass's records. They are too many to remember between passes. */
  readonly #ids: unknown[] = [];
  readonly #recordsBefore: number;
  /** The rewinds to a record of an earlier pass. */
  readonly #farBack: { to: string; position: number }[] = [];

  constructor(private readonly reading: Reading) {
    this.#state = reading.state;
    this.#recordsBefore = this.#state.records ?? 0;
  }

  /** Takes the next record's id, and gives its position. */
  place(uuid: unknown): number {
    return this.#state.records = this.#recordsBefore + this.#ids.push(uuid);
  }

  changeAgenda(change: Agenda, position: number): void {
    const { todos, approvedPlan } = Object.assign(this.reading.facts, change);
    noteAgenda(this.#state.agendas ??= [], position, { todos, approvedPlan });
  }

  /** `to` is undefined if nothing stands. */
  rewound(to: string | undefined, position: number): void {
    const nth = this.#ids.lastIndexOf(to);
    if (to === undefined) this.#undo(0, position);
    else if (nth >= 0) this.#undo(this.#recordsBefore + nth + 2, position);
    else if (this.#recordsBefore > 0) this.#farBack.push({ to, position });
  }

  async finish(): Promise<void> {
    if (this.#farBack.length === 0) return;
    const ids: unknown[] = [];
    const again = newReading(this.reading.entry, this.reading.home, () => {});
    await readRecords(again, { record: ({ uuid }) => void ids.push(uuid) });
    for (const { to, position } of this.#farBack) {
      const nth = ids.lastIndexOf(to, position - 1);
      if (nth >= 0) this.#undo(nth + 2, position);
    }
  }

  #undo(from: number, until: number): void {
    const { emit, facts } = this.reading;
    emit({ kind: "undo", from, until });
    const standing = (this.#state.agendas ?? []).filter(([position]) => position < from || position > until);
    const { todos, approvedPlan } = agendaBefore(standing, Infinity) ?? {};
    this.#state.agendas = standing;
    Object.assign(facts, { todos, approvedPlan });
  }
}
