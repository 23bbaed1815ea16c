// opencode's database also holds credentials. Only the tables of sessions and their messages are ever read, the
// projects' ids and times, and the one row that tells of the upgrade to version 2.
import { statOf } from "../../core/files.ts";
import { asText, type JsonObject, parseObject } from "../../core/json.ts";
import { fingerprint } from "../../core/text.ts";
import { type Snapshot, withDatabase } from "../shared/database.ts";
import { transcriptName } from "../shared/database_path.ts";
import type { Entry } from "../source.ts";

/**
 * Version 1 lists its sessions in `session`. Version 2 copies them to `session_v2`, and leaves the old tables as they
 * are.
 */
export type SessionTable = "session" | "session_v2";

const EDITED = "time_updated + octet_length(data)";
/** The tables that change while a session's own row does not, each with a number that changes when a row does. */
const CONTENT: Record<SessionTable, [table: string, sign: string][]> = {
  session: [["message", EDITED], ["part", EDITED], ["session_message", EDITED]],
  session_v2: [["session_message", EDITED], ["session_part", EDITED], ["session_inbox", "octet_length(payload)"]],
};

/** A few columns of every session in one table. */
function sessionsIn(snapshot: Snapshot, table: SessionTable): JsonObject[] {
  return snapshot.has(table) ? snapshot.query(`SELECT id, parent_id, time_updated FROM ${table}`) : [];
}

/** When version 2 finished copying the sessions of version 1. */
export function upgradeTimeOf(snapshot: Snapshot): number | undefined {
  const [row] = snapshot.rows("kv", "key = ?", "migration.v1-v2");
  return objectIn(row?.value)?.phase === "completed" ? Number(row.time_updated) : undefined;
}

/** The sessions with these ids, each with a `version` that changes when its content does. */
function versionsOf(snapshot: Snapshot, sessions: SessionTable, ids: unknown[]): JsonObject[] {
  if (ids.length === 0) return [];
  // Only the last rows are looked at. Looking at all of them would mean reading the whole file.
  const signs = CONTENT[sessions].filter(([table]) => snapshot.has(table)).map(([table, sign]) => {
    const own = `FROM ${table} WHERE session_id = s.id`;
    const last = `SELECT rowid ${own} ORDER BY rowid DESC LIMIT 16`;
    return `(SELECT count(*) ${own}), (SELECT total(${sign}) FROM ${table} WHERE rowid IN (${last}))`;
  });
  return snapshot.query(
    `SELECT id, parent_id, json_array(${["time_updated, title, directory, revert", ...signs]}) version
     FROM ${sessions} s WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id`,
    JSON.stringify(ids),
  );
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
    const current = new Map(sessionsIn(snapshot, "session_v2").map((row) => [row.id, row]));
    const upgradeTime = upgradeTimeOf(snapshot);
    const oldIds = sessionsIn(snapshot, "session").filter((old) => oldRowCounts(old, current.get(old.id), upgradeTime))
      .map(({ id }) => id);
    for (const id of oldIds) current.delete(id);
    return [...versionsOf(snapshot, "session", oldIds), ...versionsOf(snapshot, "session_v2", [...current.keys()])];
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

/** What a database has taken over from the JSON files of earlier releases, or made itself. */
export interface Holdings {
  sessions: string[];
  /** When each project was created, by its id. */
  projects: Map<unknown, unknown>;
  /** When the database was created, if the file system tells. */
  since?: number;
}

export async function holdingsOf(path: string): Promise<Holdings> {
  const stat = statOf(path);
  if (!stat?.size) return { sessions: [], projects: new Map() };
  return await withDatabase(path, (snapshot) => {
    const sessions = [...sessionsIn(snapshot, "session"), ...sessionsIn(snapshot, "session_v2")];
    const projects = snapshot.has("project") ? snapshot.query("SELECT id, time_created FROM project") : [];
    return {
      sessions: sessions.map(({ id }) => String(id)),
      projects: new Map(projects.map(({ id, time_created }) => [id, time_created])),
      since: stat.birthtime?.getTime() || undefined,
    };
  });
}

export function objectIn(column: unknown): JsonObject | undefined {
  return parseObject(asText(column) ?? "");
}
