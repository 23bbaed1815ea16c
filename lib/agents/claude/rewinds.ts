// A rewind leaves the turns that it takes back in the file. The only sign is that the next turn has the same parent
// as an earlier one. Parallel tool calls and hooks branch the tree of records too, but never where a turn begins.
import { asObject, asText, type JsonObject } from "../../core/json.ts";
import { fingerprint } from "../../core/text.ts";
import { type Agenda, agendaBefore, type AgendaHistory, noteAgenda } from "../shared/agenda.ts";
import type { Context } from "./context.ts";
import { type OpenTodos, Todos } from "./todos.ts";

const TURNS_REMEMBERED = 200;
const NO_PARENT = 0;

interface AgendaWithIds extends Agenda {
  open?: OpenTodos;
}

/** Records are identified by the fingerprints of their ids, which take less space. */
interface State {
  turns: [parent: number, first: number, position: number][];
  /** Records, such as those of a built-in command, that branch off before the turn at `from`. A turn may follow. */
  branch?: { tip: number; from: number };
  /** The last reply or notice, to which the next turn is normally linked. */
  leaf?: number;
  /** What was undone last. */
  abandoned?: { leaf?: number; from: number; until: number };
  /** True once records were seen to be linked, and false after a compaction, which starts the links anew. */
  canRestart?: boolean;
  agendas?: AgendaHistory<AgendaWithIds>;
}

export class Rewinds {
  readonly #state: State;
  readonly #todos: Todos;

  constructor(private readonly context: Context) {
    this.#state = context.memory<State>("rewinds", { turns: [] });
    this.#todos = new Todos(context);
  }

  /** True while `follow` must see every record, so that none may be skipped. */
  get isWatching(): boolean {
    return this.#state.branch !== undefined;
  }

  isBranchPoint(uuid: string): boolean {
    return this.#turnAfter(fingerprint(uuid)) !== undefined;
  }

  /** Call this with each record of the main conversation that does not start a turn. */
  follow(record: JsonObject): void {
    const state = this.#state;
    if (record.type === "assistant") state.branch = undefined;
    else if (record.subtype === "compact_boundary" || record.isCompactSummary === true) state.canRestart = false;
    else if (asText(record.parentUuid)) {
      const from = this.#replacedFrom(nameOf(record.parentUuid));
      if (from !== undefined) state.branch = { tip: nameOf(record.uuid), from };
    }
  }

  /** Call this with each record that could be the last of a turn. */
  noteLeaf(record: JsonObject): void {
    this.#state.leaf = nameOf(record.uuid);
    if (asText(record.parentUuid)) this.#state.canRestart ??= true;
  }

  /** Call this with the record that starts a turn. If it undoes earlier turns, returns the position of the first. */
  startTurn(record: JsonObject): number | undefined {
    const state = this.#state;
    const [parent, first] = [nameOf(record.parentUuid), nameOf(record.uuid)];
    // Some releases write the whole conversation again when it is resumed.
    if (state.turns.some((turn) => turn[1] === first)) return undefined;
    this.#noteAgenda();
    const until = ++this.context.state.turn;
    const from = parent !== NO_PARENT || this.#isRestart(record) ? this.#replacedFrom(parent) : undefined;
    if (from !== undefined) {
      this.context.reading.emit({ kind: "undo", from, until });
      state.abandoned = { leaf: state.leaf, from, until };
      this.#restoreAgenda(from);
    } else if (state.abandoned?.leaf === parent) {
      // The branch that seemed undone continues, so there was no rewind: the session is open in two terminals.
      this.context.reading.emit({
        kind: "undo",
        from: state.abandoned.from,
        until: state.abandoned.until,
        isRedo: true,
      });
      this.#restoreAgenda(state.abandoned.until);
      state.abandoned = undefined;
    }
    state.branch = state.leaf = undefined;
    if (state.turns.push([parent, first, until]) > TURNS_REMEMBERED) state.turns.shift();
    return from;
  }

  #noteAgenda(): void {
    const { open } = this.#todos;
    const agenda = { open: open.length > 0 ? open : undefined, approvedPlan: this.context.reading.facts.approvedPlan };
    noteAgenda(this.#state.agendas ??= [], this.context.state.turn, agenda);
  }

  /** Makes the to-dos and the approved plan what they were when a turn began. */
  #restoreAgenda(turn: number): void {
    const { open = [], approvedPlan } = agendaBefore(this.#state.agendas ?? [], turn) ?? {};
    if (open.length + this.#todos.open.length > 0) this.#todos.store(open);
    this.context.reading.facts.approvedPlan = approvedPlan;
  }

  /**
   * Whether a turn without a parent replaces the first turn. A link that is merely broken must not undo the session.
   */
  #isRestart({ parentUuid, turnPosition }: JsonObject): boolean {
    const { canRestart, turns } = this.#state;
    if (parentUuid !== null || canRestart === false) return false;
    return asObject(turnPosition).promptIndex === 1 || (canRestart === true && turns.length === 1);
  }

  #replacedFrom(parent: number): number | undefined {
    const { branch } = this.#state;
    return branch?.tip === parent ? branch.from : this.#turnAfter(parent);
  }

  #turnAfter(parent: number): number | undefined {
    return this.#state.turns.findLast((turn) => turn[0] === parent)?.[2];
  }
}

function nameOf(uuid: unknown): number {
  return asText(uuid) ? fingerprint(uuid as string) : NO_PARENT;
}
