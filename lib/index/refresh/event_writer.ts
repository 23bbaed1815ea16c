import type { CommandRun, Edit, Label, Message, ModelCall, Outcome, SessionEvent, Undo } from "../../agents/events.ts";
import { sessionKey } from "../../core/session.ts";
import { fingerprint, fold, isAscii } from "../../core/text.ts";
import { type Index, type SqlValue, storable } from "../db/database.ts";
import { EVENT_TABLES, type EventTable, forEachTable, idRange, UNDONE } from "../db/schema.ts";
import type { Changes } from "./changes.ts";
import type { Clock, Times } from "./clock.ts";

/** Running totals of one file. */
export interface Tally extends Times {
  events: number;
  prompts: number;
  calls: number;
}

/** An event with its place in the index. */
type Placed<Event> = Event & { id: number; heldUntil?: number };

/** Commands and model calls wait in memory for later news, which saves an update each, but only this many. */
const MOST_WAITING = 200;

/** One statement for many rows takes two thirds of the time. */
const ROWS_PER_INSERT = 16;

const COMMON = ["id", "fingerprint", "position", "time", "held_until", "undone", "searched", "exact"];
const COLUMNS: Record<EventTable, string[]> = {
  prompts: [...COMMON, "form", "gist"],
  calls: [...COMMON, "input", "output", "cache_read", "cache_write"],
  replies: [...COMMON, "subagent", "form"],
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
  ],
};
/** Holds nothing of a request: the text of each statement is only built once. */
const inserts: Record<EventTable, string[]> = forEachTable(() => []);

function insertSql(table: EventTable, rows: number, duplicate: 0 | 1): string {
  const row = `(${duplicate}${", ?".repeat(COLUMNS[table].length)})`;
  return `INSERT OR IGNORE INTO ${table} (duplicate, ${COLUMNS[table]}) VALUES ${Array(rows).fill(row)}`;
}

/** The values of the columns `searched` and `exact`. */
function storedForms(raw: string): [searched: string, exact: string | null] {
  const text = storable(raw);
  if (isAscii(text)) return [text, null];
  // Most such texts have only a few other characters, which have no case. An accent may join the letter before it.
  const isSettled = (run: string): boolean =>
    fold(run) === run[0].replace(/[A-Z]/, (upper) => upper.toLowerCase()) + run.slice(1);
  return text.match(/[\0-\x7f]?[^\0-\x7f]+/g)!.every(isSettled) ? [text, null] : [fold(text), text];
}

/** Stores one file's events. */
export class EventWriter {
  readonly #commands = new Map<string | number, Placed<CommandRun>>();
  readonly #calls = new Map<string, Placed<ModelCall>>();

  /** The values of rows that are not stored yet, one row after the other. */
  readonly #unsaved: Record<EventTable, SqlValue[]> = forEachTable(() => []);

  constructor(
    private readonly index: Index,
    private readonly changes: Changes,
    private readonly file: number,
    private readonly tool: string,
    private readonly tally: Tally,
    private readonly clock: Clock,
  ) {}

  write(event: SessionEvent): void {
    switch (event.kind) {
      case "prompt":
        this.tally.prompts++;
        return this.#insert("prompts", this.#placed(event), event.text, [event.form ?? null, event.gist ?? null]);
      case "reply":
        return this.#insert("replies", this.#placed(event), event.text, [event.bySubagent ? 1 : 0, event.form ?? null]);
      case "edit":
        return this.#insert("edits", this.#placed(event), event.path);
      case "command": {
        if (this.#commands.size >= MOST_WAITING || this.#commands.has(event.call)) this.flush();
        const run = this.#placed(event);
        return void this.#commands.set(run.call || run.id, run);
      }
      case "call":
        this.tally.calls++;
        if (this.#calls.size >= MOST_WAITING) this.flush();
        return void this.#calls.set(event.key, this.#placed(event));
      case "outcome":
        return this.#outcome(event);
      case "undo":
        return this.#undo(event);
      case "label":
        return this.#label(event);
      case "alias":
        this.index.run("INSERT OR IGNORE INTO aliases VALUES (?, ?)", this.file, `${this.tool}:${event.name}`);
    }
  }

  #placed<Event extends Message | CommandRun | Edit | ModelCall>(event: Event): Placed<Event> {
    const placed = event as Placed<Event>;
    placed.id = idRange(this.file)[0] + this.tally.events++;
    placed.time = this.clock.possible(event.time);
    if (event.kind !== "call") this.clock.advance(placed.time);
    if (placed.time < this.tally.latest) placed.heldUntil = this.tally.latest;
    return placed;
  }

  flush(): void {
    for (const run of this.#commands.values()) {
      const { reportedFor } = run;
      if (reportedFor && this.changes.deleted.has(reportedFor)) continue;
      if (reportedFor) this.changes.sessions.add(sessionKey(reportedFor));
      this.#insert("commands", run, run.command, [
        reportedFor ? sessionKey(reportedFor) : null,
        run.call,
        run.by,
        run.background ? 1 : 0,
        run.status,
        run.exitCode ?? null,
        run.output ?? null,
        run.commits ?? null,
        run.cwd ?? null,
        run.notPosix ? 1 : 0,
        run.errors ? storable(run.errors) : null,
      ]);
    }
    for (const call of this.#calls.values()) {
      const { model, input = null, output = null, cacheRead = null, cacheWrite = null } = call;
      this.#insert("calls", call, model, [input, output, cacheRead, cacheWrite]);
    }
    this.#commands.clear();
    this.#calls.clear();
    for (const table of EVENT_TABLES) this.#save(table);
  }

  #insert(
    table: EventTable,
    { id, key, position = 0, time, heldUntil, undone }: Placed<Message | CommandRun | Edit | ModelCall>,
    text: string,
    more: SqlValue[] = [],
  ): void {
    const [searched, exact] = storedForms(text);
    const values = this.#unsaved[table];
    values.push(
      id,
      fingerprint(key),
      position,
      time,
      heldUntil ?? null,
      undone ? UNDONE.inOwnFile : 0,
      searched,
      exact,
      ...more,
    );
    if (values.length === ROWS_PER_INSERT * COLUMNS[table].length) this.#save(table);
  }

  /**
   * Rows go in as originals. The unique index leaves out those that another file has, which then go in as duplicates.
   */
  #save(table: EventTable): void {
    const values = this.#unsaved[table].splice(0);
    const width = COLUMNS[table].length;
    const rows = values.length / width;
    if (rows === 0 || this.index.run(inserts[table][rows] ??= insertSql(table, rows, 0), ...values) === rows) return;
    for (let at = 0; at < values.length; at += width) {
      const row = values.slice(at, at + width);
      if (table === "calls" && this.#replacesCall(row)) continue;
      if (this.index.run(insertSql(table, 1, 1), ...row) > 0) this.changes.contested[table].add(row[1] as number);
    }
  }

  /** Gives an earlier row of the same call in this file the row's tokens. False if there is none. */
  #replacesCall(row: SqlValue[]): boolean {
    return this.index.run(
      `UPDATE calls SET (input, output, cache_read, cache_write) = (?, ?, ?, ?) WHERE +id BETWEEN ? AND ?6 - 1 AND id IN (
         SELECT id FROM calls WHERE fingerprint = ?7 AND duplicate
         UNION ALL SELECT id FROM calls WHERE fingerprint = ?7 AND NOT duplicate)`,
      ...row.slice(COMMON.length),
      idRange(this.file)[0],
      ...row.slice(0, 2),
    ) > 0;
  }

  #undo({ from, until = Number.MAX_SAFE_INTEGER, isRedo }: Undo): void {
    this.flush();
    const marked = isRedo ? `undone & ~${UNDONE.inOwnFile}` : `undone | ${UNDONE.inOwnFile}`;
    for (const table of EVENT_TABLES) {
      this.index.run(
        `UPDATE ${table} SET undone = ${marked} WHERE id BETWEEN ? AND ? AND position >= ? AND position < ?`,
        ...idRange(this.file),
        from,
        until,
      );
    }
  }

  #outcome({ call, status, exitCode, background, output, commits, command, cwd, errors }: Outcome): void {
    const run = this.#commands.get(call);
    if (run) {
      run.status = status;
      run.exitCode = exitCode ?? run.exitCode;
      run.background = background ?? run.background;
      run.output = output ?? run.output;
      run.commits = commits ?? run.commits;
      run.command = command ?? run.command;
      run.cwd = cwd ?? run.cwd;
      run.errors = errors ?? run.errors;
      return;
    }
    const [searched, exact] = command ? storedForms(command) : [];
    this.index.run(
      `UPDATE commands SET status = ?, exit_code = coalesce(?, exit_code), background = coalesce(?, background),
         output = coalesce(?, output), commits = coalesce(?, commits), cwd = coalesce(?, cwd),
         searched = coalesce(?7, searched), exact = iif(?7 IS NULL, exact, ?8), errors = coalesce(?12, errors)
       WHERE id = (SELECT id FROM commands WHERE id BETWEEN ?9 AND ?10 AND call = ?11 ORDER BY id DESC LIMIT 1)`,
      ...[status, exitCode, background === undefined ? null : Number(background), output, commits, cwd, searched, exact]
        .map((value) => value ?? null),
      ...idRange(this.file),
      call,
      errors ? storable(errors) : null,
    );
  }

  #label({ session: id, name, title, dir }: Label): void {
    if (this.changes.deleted.has({ tool: this.tool, id })) return;
    const session = sessionKey({ tool: this.tool, id });
    this.changes.sessions.add(session);
    this.index.run(
      `INSERT INTO labels VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
         name = coalesce(excluded.name, name), title = coalesce(excluded.title, title), dir = coalesce(excluded.dir, dir)`,
      this.file,
      session,
      ...[name, title, dir].map((text) => text ? storable(text) : null),
    );
  }
}
