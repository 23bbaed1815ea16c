import type { Label, Outcome, Undo } from "../../agents/events.ts";
import { maskPrinted } from "../../core/secrets/printed.ts";
import { sessionKey } from "../../core/session.ts";
import { type Index, type SqlValue, storable } from "../db/database.ts";
import { EVENT_TABLES, type EventTable, forEachTable, idRange, UNDONE } from "../db/schema.ts";
import type { Changes } from "./changes.ts";
import { COLUMNS, COMMON, type Rows, secretsIn, storedForms, type Write } from "./event_rows.ts";

/** The text of each INSERT statement, which is built only once. It holds no data, so it can outlive a request. */
const inserts: Record<EventTable, string[]> = forEachTable(() => []);

function insertSql(table: EventTable, rows: number, duplicate: 0 | 1): string {
  const row = `(${duplicate}${", ?".repeat(COLUMNS[table].length)})`;
  return `INSERT OR IGNORE INTO ${table} (duplicate, ${COLUMNS[table]}) VALUES ${Array(rows).fill(row)}`;
}

/** Stores what one file's events became. */
export class EventWriter {
  constructor(
    private readonly index: Index,
    private readonly changes: Changes,
    private readonly file: number,
    private readonly tool: string,
  ) {}

  write(write: Write): void {
    switch (write.kind) {
      case "rows":
        return this.#insert(write);
      case "outcome":
        return this.#outcome(write);
      case "undo":
        return this.#undo(write);
      case "label":
        return this.#label(write);
      case "alias":
        this.index.run("INSERT OR IGNORE INTO aliases VALUES (?, ?)", this.file, `${this.tool}:${write.name}`);
    }
  }

  /**
   * Rows go in as originals. The unique index leaves out those that another file has, which then go in as duplicates.
   */
  #insert({ table, values }: Rows): void {
    const width = COLUMNS[table].length;
    const rows = values.length / width;
    if (this.index.run(inserts[table][rows] ??= insertSql(table, rows, 0), ...values) === rows) return;
    for (let at = 0; at < values.length; at += width) {
      const row = values.slice(at, at + width);
      if (table === "calls" && this.#replacesCall(row)) continue;
      if (this.index.run(insertSql(table, 1, 1), ...row) > 0) this.changes.contested[table].add(row[1] as number);
    }
  }

  /** Gives an earlier row of the same call in this file the row's tokens. False if there is none. */
  #replacesCall(row: SqlValue[]): boolean {
    return this.index.run(
      `UPDATE calls SET (input, output, cache_read, cache_write) = (?, ?, ?, ?) WHERE id IN (
         SELECT id FROM calls WHERE fingerprint = ?7 AND duplicate AND id BETWEEN ?5 AND ?6 - 1
         UNION ALL SELECT id FROM calls WHERE fingerprint = ?7 AND NOT duplicate AND id BETWEEN ?5 AND ?6 - 1)`,
      ...row.slice(COMMON.length),
      idRange(this.file)[0],
      ...row.slice(0, 2),
    ) > 0;
  }

  #undo({ from, until = Number.MAX_SAFE_INTEGER, isRedo }: Undo): void {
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
    const [searched, exact] = command ? storedForms(command) : [];
    this.index.run(
      `UPDATE commands SET status = ?, exit_code = coalesce(?, exit_code), background = coalesce(?, background),
         output = coalesce(?, output), commits = coalesce(?, commits), cwd = coalesce(?, cwd),
         searched = coalesce(?7, searched), exact = iif(?7 IS NULL, exact, ?8), errors = coalesce(?12, errors),
         has_secret = coalesce(?13, has_secret)
       WHERE id = (SELECT id FROM commands WHERE id BETWEEN ?9 AND ?10 AND call = ?11 ORDER BY id DESC LIMIT 1)`,
      ...[status, exitCode, background === undefined ? null : Number(background), output, commits, cwd, searched, exact]
        .map((value) => value ?? null),
      ...idRange(this.file),
      call,
      errors ? storable(maskPrinted(command ?? this.#commandOf(call), errors)) : null,
      command ? secretsIn(command) : null,
    );
  }

  #commandOf(call: string): string {
    const latest = "SELECT text FROM commands WHERE id BETWEEN ? AND ? AND call = ? ORDER BY id DESC LIMIT 1";
    return this.index.value<string>(latest, ...idRange(this.file), call) ?? "";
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
