// Turns one file's events into rows. This needs no database, so either thread can do it.
import {
  type Alias,
  type CommandRun,
  type Edit,
  type Label,
  mayCommit,
  type Message,
  type ModelCall,
  type Outcome,
  type SessionEvent,
  type Undo,
} from "../../agents/events.ts";
import { withErrorsOnly } from "../../agents/shared/printed_errors.ts";
import { findSecrets } from "../../core/secrets/mask.ts";
import { maskPrinted } from "../../core/secrets/printed.ts";
import { sessionKey, type SessionName } from "../../core/session.ts";
import { fingerprint, fold, isAscii } from "../../core/text.ts";
import { type SqlValue, storable } from "../db/database.ts";
import { EVENT_TABLES, type EventTable, forEachTable, IDS_PER_FILE, UNDONE } from "../db/schema.ts";
import type { Clock, Times } from "./clock.ts";

/** Running totals of one file. */
export interface Tally extends Times {
  events: number;
  prompts: number;
  calls: number;
}

/** The values of some rows of one table, one row after the other. */
export interface Rows {
  kind: "rows";
  table: EventTable;
  values: SqlValue[];
}

/** What the index must do for a file: add rows, or take in an event that is no row. */
export type Write = Rows | Outcome | Undo | Label | Alias;

/** An event with its place in the index. */
interface Placed<Event> {
  event: Event;
  id: number;
  time: number;
  heldUntil: number | null;
}

/**
 * A later event may change a command or a model call. Up to this many wait in memory for that, which saves an update
 * for each.
 */
const MOST_WAITING = 200;

/** One statement for many rows takes two thirds of the time. */
const ROWS_PER_INSERT = 16;

export const COMMON: string[] = ["id", "fingerprint", "position", "time", "held_until", "undone", "searched", "exact"];
export const COLUMNS: Record<EventTable, string[]> = {
  prompts: [...COMMON, "form", "gist", "has_secret"],
  calls: [...COMMON, "input", "output", "cache_read", "cache_write"],
  replies: [...COMMON, "subagent", "form", "has_secret"],
  edits: COMMON,
  commands: [
    ...COMMON,
    "reported_for",
    "call",
    "actor",
    "background",
    "status",
    "exit_code",
    "output",
    "commits",
    "cwd",
    "not_posix",
    "errors",
    "has_secret",
  ],
};

/** The values of the columns `searched` and `exact`. */
export function storedForms(raw: string): [searched: string, exact: string | null] {
  const text = storable(raw);
  if (isAscii(text)) return [text, null];
  // Most texts that are not ASCII have only a few other characters, which folding leaves alone. Each is tested with the
  // letter before it, which an accent may join.
  const isSettled = (run: string): boolean =>
    fold(run) === run[0].replace(/[A-Z]/, (upper) => upper.toLowerCase()) + run.slice(1);
  return text.match(/[\0-\x7f]?[^\0-\x7f]+/g)!.every(isSettled) ? [text, null] : [fold(text), text];
}

/** The value of the column `has_secret`, which spares a search from masking most of what it shows. */
export function secretsIn(text: string): number {
  return findSecrets(storable(text)).length;
}

export function emptyTally(): Tally {
  return { events: 0, prompts: 0, calls: 0, first: 0, updated: 0, latest: 0 };
}

export class EventRows {
  readonly #commands = new Map<string | number, Placed<CommandRun>>();
  readonly #calls = new Map<string, Placed<ModelCall>>();
  readonly #unsaved: Record<EventTable, SqlValue[]> = forEachTable(() => []);

  /** `admits` is asked about each session for which a hook reported a command. */
  constructor(
    private readonly file: number,
    private readonly tally: Tally,
    private readonly clock: Clock,
    private readonly write: (write: Write) => void,
    private readonly admits?: (session: SessionName) => boolean,
  ) {}

  add(event: SessionEvent): void {
    switch (event.kind) {
      case "prompt": {
        this.tally.prompts++;
        const { text, form = null, gist = null } = event;
        return this.#addRow("prompts", this.#placed(event), text, [form, gist, secretsIn(text)]);
      }
      case "reply": {
        const { text, bySubagent, form = null } = event;
        return this.#addRow("replies", this.#placed(event), text, [bySubagent ? 1 : 0, form, secretsIn(text)]);
      }
      case "edit":
        return this.#addRow("edits", this.#placed(event), event.path, []);
      case "command": {
        if (this.#commands.size >= MOST_WAITING || this.#commands.has(event.call)) this.flush();
        const placed = this.#placed(withErrorsOnly(event));
        return void this.#commands.set(event.call || placed.id, placed);
      }
      case "call":
        this.tally.calls++;
        if (this.#calls.size >= MOST_WAITING) this.flush();
        return void this.#calls.set(event.key, this.#placed(event));
      case "outcome":
        return this.#outcome(withErrorsOnly(event));
      case "undo":
        this.flush();
        return this.write(event);
      default:
        this.write(event);
    }
  }

  /** Like `add`, but it keeps only what lists of sessions need: prompts, times, and the commands that make commits. */
  skim(event: SessionEvent): void {
    const { kind } = event;
    if (kind === "call" || (kind === "outcome" && !event.commits)) return;
    const isLeftOut = kind === "reply" || kind === "edit" || (kind === "command" && !mayCommit(event.command));
    if (isLeftOut) this.#placed(event);
    else this.add(event);
  }

  flush(): void {
    for (const placed of this.#commands.values()) {
      const run = placed.event;
      if (run.reportedFor && this.admits?.(run.reportedFor) === false) continue;
      this.#addRow("commands", placed, run.command, [
        run.reportedFor ? sessionKey(run.reportedFor) : null,
        run.call,
        run.by,
        run.background ? 1 : 0,
        run.status,
        run.exitCode ?? null,
        run.output ?? null,
        run.commits ?? null,
        run.cwd ?? null,
        run.notPosix ? 1 : 0,
        run.errors ? storable(maskPrinted(run.command, run.errors)) : null,
        secretsIn(run.command),
      ]);
    }
    for (const placed of this.#calls.values()) {
      const { model, input = null, output = null, cacheRead = null, cacheWrite = null } = placed.event;
      this.#addRow("calls", placed, model, [input, output, cacheRead, cacheWrite]);
    }
    this.#commands.clear();
    this.#calls.clear();
    for (const table of EVENT_TABLES) this.#save(table);
  }

  #placed<Event extends Message | CommandRun | Edit | ModelCall>(event: Event): Placed<Event> {
    const { tally, clock } = this;
    const time = clock.possible(event.time);
    if (event.kind !== "call") clock.advance(time);
    const heldUntil = time < tally.latest ? tally.latest : null;
    return { event, id: this.file * IDS_PER_FILE + tally.events++, time, heldUntil };
  }

  #addRow(
    table: EventTable,
    { event, id, time, heldUntil }: Placed<Message | CommandRun | Edit | ModelCall>,
    text: string,
    more: SqlValue[],
  ): void {
    const { key, position = 0, undone } = event;
    const [searched, exact] = storedForms(text);
    const values = this.#unsaved[table];
    values.push(id, fingerprint(key), position, time, heldUntil, undone ? UNDONE.inOwnFile : 0, searched, exact);
    for (const value of more) values.push(value);
    if (values.length === ROWS_PER_INSERT * COLUMNS[table].length) this.#save(table);
  }

  #save(table: EventTable): void {
    const values = this.#unsaved[table];
    if (values.length === 0) return;
    this.#unsaved[table] = [];
    this.write({ kind: "rows", table, values });
  }

  #outcome(outcome: Outcome): void {
    const run = this.#commands.get(outcome.call)?.event;
    if (!run) return this.write(outcome);
    run.status = outcome.status;
    run.exitCode = outcome.exitCode ?? run.exitCode;
    run.background = outcome.background ?? run.background;
    run.output = outcome.output ?? run.output;
    run.commits = outcome.commits ?? run.commits;
    run.command = outcome.command ?? run.command;
    run.cwd = outcome.cwd ?? run.cwd;
    run.errors = outcome.errors ?? run.errors;
  }
}
