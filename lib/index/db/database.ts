import type { DatabaseSync, StatementSync } from "node:sqlite";
import { messageOf } from "../../core/errors.ts";
import { openPrivate, removePath } from "../../core/files.ts";

export type SqlValue = string | number | Uint8Array | null;

const SMALL_CACHE = "PRAGMA cache_size = 16";
// No sync: doctor finds what a power cut damages, and rebuilds it. No WAL: it would hold erased text, and fails on NFS.
// Large pages and a small cache make a scan three times faster, because it reuses the same memory.
const SETTINGS = `PRAGMA busy_timeout = 30000; PRAGMA page_size = 16384; ${SMALL_CACHE};
  PRAGMA synchronous = OFF; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY`;

/** A connection to the index, with its statements prepared once. */
export class Index {
  readonly #database: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();

  private constructor(database: DatabaseSync) {
    this.#database = database;
  }

  /** Loads SQLite on demand, because hooks rarely need it. */
  static async open(path: string): Promise<Index> {
    const index = new Index(new (await import("node:sqlite")).DatabaseSync(path));
    try {
      index.exec(SETTINGS);
    } catch (error) {
      index.close();
      throw error;
    }
    return index;
  }

  /** Opens a file that is emptied first. */
  static create(path: string): Promise<Index> {
    removePath(`${path}-journal`);
    // SQLite would create the file readable by everyone.
    openPrivate(path, { write: true, create: true, truncate: true }).close();
    return Index.open(path);
  }

  exec(sql: string): void {
    this.#database.exec(sql);
  }

  /** Does all of `work` or none of it, and lets it see no change that others make meanwhile. */
  transaction<T>(work: () => T): T {
    this.exec("BEGIN");
    try {
      const result = work();
      this.exec("COMMIT");
      return result;
    } catch (error) {
      this.rollBack();
      throw error;
    }
  }

  rollBack(): void {
    // SQLite rolls back by itself after some errors.
    if (this.#database.isTransaction) this.exec("ROLLBACK");
  }

  #prepared(sql: string): StatementSync {
    let statement = this.#statements.get(sql);
    if (!statement) this.#statements.set(sql, statement = this.#database.prepare(sql));
    return statement;
  }

  /** Returns the number of changed rows. */
  run(sql: string, ...values: SqlValue[]): number {
    return Number(this.#prepared(sql).run(...values).changes);
  }

  all<Row>(sql: string, ...values: SqlValue[]): Row[] {
    return this.#prepared(sql).all(...values) as Row[];
  }

  get<Row>(sql: string, ...values: SqlValue[]): Row | undefined {
    return this.all<Row>(sql, ...values)[0];
  }

  /** The first column of the first row. */
  value<T>(sql: string, ...values: SqlValue[]): T | undefined {
    return Object.values(this.get<Record<string, T>>(sql, ...values) ?? {})[0] ?? undefined;
  }

  /** The same, parsed as JSON. For many rows, one `json_group_array` is several times faster than `all`. */
  json<T>(sql: string, ...values: SqlValue[]): T {
    return JSON.parse(this.value<string>(sql, ...values) ?? "null");
  }

  /** The values of each of these columns. For many rows, this is quicker to get than a row for each. */
  lists<Lists>(columns: string[], from: string, ...values: SqlValue[]): Lists {
    const lists = columns.map((column) => `json_group_array(${column})`);
    const row = this.get<Record<string, string>>(`SELECT ${lists} ${from}`, ...values)!;
    return Object.values(row).map((list) => JSON.parse(list)) as Lists;
  }

  /** Runs a query that jumps around in a table this many times. For other queries, a large cache costs time. */
  withLookups<T>(count: number, query: () => T): T {
    if (count <= 200) return query();
    this.exec("PRAGMA cache_size = 256");
    const result = query();
    this.exec(SMALL_CACHE);
    return result;
  }

  meta(name: string): string | undefined {
    return this.value("SELECT value FROM meta WHERE name = ?", name);
  }

  setMeta(name: string, value: string): void {
    this.run("INSERT OR REPLACE INTO meta VALUES (?, ?)", name, value);
  }

  /** A table's columns, without those that are computed. */
  storedColumns(table: string): string[] {
    return this.json("SELECT json_group_array(name) FROM pragma_table_info(?, 'main')", table);
  }

  /** The first column of every row. */
  column<T>(sql: string, ...values: SqlValue[]): T[] {
    return this.json(`WITH found (value) AS (${sql}) SELECT json_group_array(value) FROM found`, ...values);
  }

  /** What SQLite's own check of every page finds wrong, if anything. */
  damage(): string | undefined {
    try {
      const verdict = this.value<string>("PRAGMA integrity_check(1)");
      return verdict === "ok" ? undefined : verdict;
    } catch (error) {
      if (isCorruption(error)) return messageOf(error);
      throw error;
    }
  }

  close(): void {
    this.#database.close();
  }
}

/** SQLite cuts text at a NUL. */
export function storable(text: string): string {
  return text.includes("\0") ? text.replaceAll("\0", "\u2400") : text;
}

export function isSqliteError(error: unknown): boolean {
  return (error as { code?: string })?.code === "ERR_SQLITE_ERROR";
}

/** True when SQLite says that the file itself is damaged. Any other error is no reason to rebuild. */
export function isCorruption(error: unknown): boolean {
  return isSqliteError(error) &&
    /disk image is malformed|not a database|malformed database|file format/.test(messageOf(error));
}

/** True when the cache cannot be written, as on a full or read-only disk. */
export function isOutOfReach(error: unknown): boolean {
  return /readonly|disk is full|disk I\/O|unable to open|is locked|cannot write|os error/.test(messageOf(error));
}
