// Reads an agent's SQLite database without changing it or holding the agent up.
import type { DatabaseSync } from "node:sqlite";
import { messageOf } from "../../core/errors.ts";
import { statOf } from "../../core/files.ts";
import type { JsonObject } from "../../core/json.ts";
import { realPath } from "../../core/paths.ts";

/** One snapshot of a database. Which tables it has depends on the releases that have opened it. */
export class Snapshot {
  readonly #tables: unknown[];

  constructor(private readonly database: DatabaseSync) {
    this.#tables = this.query("SELECT name FROM sqlite_master WHERE type = 'table'").map((row) => row.name);
  }

  has(table: string): boolean {
    return this.#tables.includes(table);
  }

  query(sql: string, ...values: string[]): JsonObject[] {
    return this.database.prepare(sql).all(...values);
  }

  /** None if there is no such table. */
  rows(table: string, condition: string, value: unknown): JsonObject[] {
    return this.has(table) ? this.query(`SELECT * FROM ${table} WHERE ${condition}`, String(value)) : [];
  }
}

/** Answers from one snapshot. A reader of a write-ahead log never blocks the writer. */
export async function withDatabase<T>(path: string, ask: (snapshot: Snapshot) => T): Promise<T> {
  // The bundler would move a plain import to the start of every command and hook.
  const sqlite = await import("node:sqlite");
  // Without a write-ahead log, nobody has the database open. An ordinary connection would then create that log, and
  // could not remove it.
  const file = realPath(path);
  const isAtRest = !statOf(`${file}-wal`) && !statOf(`${file}-journal`);
  const address = isAtRest ? `file:${path.replace(/[%?#]/g, encodeURIComponent)}?immutable=1` : path;
  let database: DatabaseSync | undefined;
  try {
    database = new sqlite.DatabaseSync(address, { readOnly: true });
    database.exec("PRAGMA busy_timeout = 500; BEGIN");
    return ask(new Snapshot(database));
  } catch (error) {
    // As an SQLite error it would be taken for damage to our own index.
    throw new Error(messageOf(error));
  } finally {
    database?.close();
  }
}
