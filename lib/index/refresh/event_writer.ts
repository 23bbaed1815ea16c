import type { CommandRun, Edit, Label, Message, Outcome, SessionEvent } from "../../agents/events.ts";
import { sessionKey } from "../../core/session.ts";
import { fingerprint, fold, isAscii } from "../../core/text.ts";
import { type Index, type SqlValue, storable } from "../db/database.ts";
import { EVENT_TABLES, type EventTable, idRange } from "../db/schema.ts";
import type { Changes } from "./changes.ts";

/** Running totals of one file. */
export interface Tally {
  events: number;
  prompts: number;
  updated: number;
}

/** Commands wait in memory for their outcome, which saves an update each, but only this many. */
const WAITING_COMMANDS = 200;

/** One statement for many rows takes two thirds of the time. */
const ROWS_PER_INSERT = 16;

const COMMON = ["id", "fingerprint", "position", "time", "searched", "exact"];
const COLUMNS: Record<EventTable, string[]> = {
  prompts: COMMON,
  replies: [...COMMON, "subagent"],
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
  ],
};
/** Holds nothing of a request: the text of each statement is only built once. */
const inserts: Record<EventTable, string[]> = { prompts: [], replies: [], edits: [], commands: [] };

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
  readonly #waiting = new Map<string | number, CommandRun & { id: number }>();

  /** The values of rows that are not stored yet, one row after the other. */
  readonly #unsaved: Record<EventTable, SqlValue[]> = { prompts: [], replies: [], edits: [], commands: [] };

  constructor(
    private readonly index: Index,
    private readonly changes: Changes,
    private readonly file: number,
    private readonly tool: string,
    private readonly tally: Tally,
  ) {}

  write(event: SessionEvent): void {
    if (event.kind === "label") return this.#label(event);
    if (event.kind === "outcome") return this.#outcome(event);
    const id = idRange(this.file)[0] + this.tally.events++;
    this.tally.updated = Math.max(this.tally.updated, event.time);
    if (event.kind === "command") {
      if (this.#waiting.size >= WAITING_COMMANDS || this.#waiting.has(event.call)) this.flush();
      this.#waiting.set(event.call || id, Object.assign(event, { id }));
    } else if (event.kind === "edit") this.#insert("edits", id, event, event.path);
    else if (event.kind === "reply") this.#insert("replies", id, event, event.text, [event.bySubagent ? 1 : 0]);
    else {
      this.tally.prompts++;
      this.#insert("prompts", id, event, event.text);
    }
  }

  flush(): void {
    for (const run of this.#waiting.values()) {
      const { reportedFor } = run;
      if (reportedFor && this.changes.deleted.has(reportedFor)) continue;
      if (reportedFor) this.changes.sessions.add(sessionKey(reportedFor));
      this.#insert("commands", run.id, run, run.command, [
        reportedFor ? sessionKey(reportedFor) : null,
        run.call,
        run.by,
        run.background ? 1 : 0,
        run.status,
        run.exitCode ?? null,
        run.output ?? null,
        run.commits ?? null,
        run.cwd ?? null,
      ]);
    }
    this.#waiting.clear();
    for (const table of EVENT_TABLES) this.#save(table);
  }

  #insert(
    table: EventTable,
    id: number,
    event: Message | CommandRun | Edit,
    text: string,
    more: SqlValue[] = [],
  ): void {
    const [searched, exact] = storedForms(text);
    const values = this.#unsaved[table];
    values.push(id, fingerprint(event.key), event.position ?? 0, event.time, searched, exact, ...more);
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
      if (this.index.run(insertSql(table, 1, 1), ...row) > 0) this.changes.contested[table].add(row[1] as number);
    }
  }

  #outcome({ call, status, exitCode, background, output, commits, command, cwd }: Outcome): void {
    const run = this.#waiting.get(call);
    if (run) {
      run.status = status;
      run.exitCode = exitCode ?? run.exitCode;
      run.background = background ?? run.background;
      run.output = output ?? run.output;
      run.commits = commits ?? run.commits;
      run.command = command ?? run.command;
      run.cwd = cwd ?? run.cwd;
      return;
    }
    const [searched, exact] = command ? storedForms(command) : [];
    this.index.run(
      `UPDATE commands SET status = ?, exit_code = coalesce(?, exit_code), background = coalesce(?, background),
         output = coalesce(?, output), commits = coalesce(?, commits), cwd = coalesce(?, cwd),
         searched = coalesce(?7, searched), exact = iif(?7 IS NULL, exact, ?8)
       WHERE id = (SELECT id FROM commands WHERE id BETWEEN ?9 AND ?10 AND call = ?11 ORDER BY id DESC LIMIT 1)`,
      ...[status, exitCode, background === undefined ? null : Number(background), output, commits, cwd, searched, exact]
        .map((value) => value ?? null),
      ...idRange(this.file),
      call,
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
