import type { Index, SqlValue } from "./database.ts";
import { EVENT_TABLES, type EventTable } from "./schema.ts";

/**
 * Inserting is quicker in bursts than between the lines that are parsed, which empty the processor's cache.
 * Longer bursts would outlive the young heap, and pile up in the old one.
 */
const QUEUED_ROWS = 320;
const QUEUED_CHARACTERS = 512 * 1024;
/** One statement for many rows takes two thirds of the time. */
const ROWS_PER_INSERT = 16;

const COMMON = ["id", "key", "position", "time", "searched", "exact"];
const COLUMNS: Record<EventTable, string[]> = {
  prompts: COMMON,
  replies: [...COMMON, "subagent"],
  edits: COMMON,
  commands: [
    ...COMMON,
    "session",
    "tool",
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
const inserts: Record<EventTable, string[]> = { prompts: [], replies: [], edits: [], commands: [] };

function insertSql(table: EventTable, rows: number, copied: 0 | 1): string {
  const row = `(${copied}${", ?".repeat(COLUMNS[table].length)})`;
  return `INSERT OR IGNORE INTO ${table} (copied, ${COLUMNS[table]}) VALUES ${Array(rows).fill(row)}`;
}

/** Events on their way into the index. Whatever reads or changes events must call `save` first. */
export class RowQueue {
  /** The values of the rows, one row after the other. */
  readonly #values: Record<EventTable, SqlValue[]> = { prompts: [], replies: [], edits: [], commands: [] };
  #rows = 0;
  #characters = 0;

  /** The keys of rows that turn out to be copies are added to `contested`. */
  constructor(private readonly index: Index, private readonly contested: Record<EventTable, Set<number>>) {}

  /** `row` has the values of the table's `COLUMNS`, and `characters` is the length of its text. */
  add(table: EventTable, row: SqlValue[], characters: number): void {
    this.#values[table].push(...row);
    if (++this.#rows >= QUEUED_ROWS || (this.#characters += characters) >= QUEUED_CHARACTERS) this.save();
  }

  save(): void {
    if (this.#rows === 0) return;
    this.#rows = this.#characters = 0;
    for (const table of EVENT_TABLES) {
      const values = this.#values[table].splice(0);
      const step = ROWS_PER_INSERT * COLUMNS[table].length;
      for (let at = 0; at < values.length; at += step) this.#insert(table, values.slice(at, at + step));
    }
  }

  #insert(table: EventTable, values: SqlValue[]): void {
    const width = COLUMNS[table].length;
    const rows = values.length / width;
    if (this.index.run(inserts[table][rows] ??= insertSql(table, rows, 0), ...values) === rows) return;
    for (let at = 0; at < values.length; at += width) {
      const row = values.slice(at, at + width);
      if (this.index.run(insertSql(table, 1, 1), ...row) > 0) this.contested[table].add(row[1] as number);
    }
  }
}
