// opencode's database also holds credentials. Only the tables of sessions and their messages are ever read, and the
// one row that tells of the upgrade to version 2.
import type { DatabaseSync } from "node:sqlite";
import { messageOf } from "../../core/errors.ts";
import { statOf } from "../../core/files.ts";
import { asText, type JsonObject, parseObject } from "../../core/json.ts";
import { realPath } from "../../core/paths.ts";
import { fingerprint } from "../../core/text.ts";
import type { Entry } from "../source.ts";
import { transcriptName } from "./layout.ts";

/** Version 1 lists its sessions in `session`. Version 2 copies them to `session_v2`, and leaves the old tables be. */
export type SessionTable = "session" | "session_v2";

const EDITED = "time_updated + octet_length(data)";
/** The tables that change while a session's own row does not, each with a number that changes when a row does. */
const CONTENT: Record<SessionTable, [table: string, sign: string][]> = {
  session: [["message", EDITED], ["part", EDITED], ["session_message", EDITED]],
  session_v2: [["session_message", EDITED], ["session_part", EDITED], ["session_inbox", "octet_length(payload)"]],
};

/** One snapshot of a database. Which tables it has depends on the releases that have opened it. */
export class Snapshot {
  readonly #tables: unknown[];

  constructor(private readonly database: DatabaseSync) {
    this.#tables = database.prepare("SELECT name FROM sqlite_master WHERE type = 'table'").all().map((row) => row.name);
  }

  /** None if there is no such table. */
  rows(table: string, condition: string, value: unknown): JsonObject[] {
    if (!this.#tables.includes(table)) return [];
    return this.database.prepare(`SELECT * FROM ${table} WHERE ${condition}`).all(String(value));
  }

  /** A few columns of every session in one table. */
  sessions(table: SessionTable): JsonObject[] {
    if (!this.#tables.includes(table)) return [];
    return this.database.prepare(`SELECT id, parent_id, time_updated FROM ${table}`).all();
  }

  /** When version 2 finished copying the sessions of version 1. */
  upgradeTime(): number | undefined {
    const [row] = this.rows("kv", "key = ?", "migration.v1-v2");
    return objectIn(row?.value)?.phase === "completed" ? Number(row.time_updated) : undefined;
  }

  /** The sessions with these ids, each with a `version` that changes when its content does. */
  versions(sessions: SessionTable, ids: unknown[]): JsonObject[] {
    if (ids.length === 0) return [];
    // Looking at more than the last rows would mean reading all of the file.
    const signs = CONTENT[sessions].filter(([table]) => this.#tables.includes(table)).map(([table, sign]) => {
      const own = `FROM ${table} WHERE session_id = s.id`;
      const last = `SELECT rowid ${own} ORDER BY rowid DESC LIMIT 16`;
      return `(SELECT count(*) ${own}), (SELECT total(${sign}) FROM ${table} WHERE rowid IN (${last}))`;
    });
    return this.database.prepare(
      `SELECT id, parent_id, json_array(${["time_updated, title, directory, revert", ...signs]}) version
       FROM ${sessions} s WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id`,
    ).all(JSON.stringify(ids));
  }
}

/** Answers from one snapshot. A reader of a write-ahead log never blocks the writer. */
export async function withDatabase<T>(path: string, ask: (snapshot: Snapshot) => T): Promise<T> {
  // The bundler would move a plain import to the start of every command and hook.
  const sqlite = await import("node:sqlite");
  // With no log, nobody has it open. An ordinary connection would then create one, and could not remove it.
  const isAtRest = !statOf(`${realPath(path)}-wal`) && !statOf(`${realPath(path)}-journal`);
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

/**
 * Whether version 1's row of a session is the one that counts. It is if version 2 has yet to copy it, or version 1 has
 * written to it since. One that was copied and has no copy now was deleted in version 2.
 */
export function oldRowCounts(old: JsonObject, copy: JsonObject | undefined, upgradeTime: number = 0): boolean {
  return Number(old.time_updated) > (copy ? Number(copy.time_updated) : upgradeTime - 1);
}

/** One entry for each session, which covers its subagents too. */
export async function sessionEntries(path: string): Promise<Entry[]> {
  if (!statOf(path)?.size) return [];
  const rows = await withDatabase(path, (snapshot) => {
    const current = new Map(snapshot.sessions("session_v2").map((row) => [row.id, row]));
    const upgradeTime = snapshot.upgradeTime();
    const oldIds = snapshot.sessions("session").filter((old) => oldRowCounts(old, current.get(old.id), upgradeTime))
      .map(({ id }) => id);
    for (const id of oldIds) current.delete(id);
    return [...snapshot.versions("session", oldIds), ...snapshot.versions("session_v2", [...current.keys()])];
  });
  const children = Map.groupBy(rows, (row) => row.parent_id);
  const versionOf = (row: JsonObject): string => [row.version, children.get(row.id)?.map(versionOf)].join();
  return (children.get(null) ?? []).map((row) => ({
    path: transcriptName(path, String(row.id)),
    kind: "file",
    session: String(row.id),
    version: String(fingerprint(versionOf(row))),
  }));
}

/** Every session that the database has or is known to have had. */
export async function knownIds(path: string): Promise<string[]> {
  if (!statOf(path)?.size) return [];
  const rows = await withDatabase(path, (snapshot) => [snapshot.sessions("session"), snapshot.sessions("session_v2")]);
  return rows.flat().map(({ id }) => String(id));
}

export function objectIn(column: unknown): JsonObject | undefined {
  return parseObject(asText(column) ?? "");
}
