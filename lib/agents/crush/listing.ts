import { readText, statOf } from "../../core/files.ts";
import { asArray, asObject, type JsonObject, parseObject } from "../../core/json.ts";
import { basename, realPath } from "../../core/paths.ts";
import { fingerprint } from "../../core/text.ts";
import { withDatabase } from "../shared/database.ts";
import { transcriptName } from "../shared/database_path.ts";
import { startOfFile } from "../shared/file_end.ts";
import type { Entry } from "../source.ts";
import {
  defaultDatabases,
  isCutShort,
  type Project,
  projectList,
  projectsIn,
  restoredList,
  scriptedRuns,
} from "./layout.ts";

const SQLITE_START = "SQLite format 3";

/** What is known of a session apart from its rows. An entry carries this as its `role`. */
export interface Surroundings {
  /** The directories in which Crush has run with this database. The session's is one of them. */
  dirs: string[];
  /** How many of its prompts came from `crush run`. */
  runs?: number;
  /** The ids of its subagents, and of theirs. */
  subagents: string[];
}

/**
 * A copy of a session that a restored copy has replaced. It counts again if it gets new messages, or if the restored
 * copy is gone.
 */
export interface Replaced {
  database: string;
  id: string;
  lastMessage: string;
  /** The database with the restored copy. */
  by: string;
}

/** Throws if the list is damaged. Crush's own is empty for a moment whenever it starts. */
export function readList(path: string): JsonObject {
  const list = parseObject(readText(path)?.trim() || "{}");
  if (!list) throw new Error(`${basename(path)} is not a JSON object`);
  return list;
}

export function replacedIn(restored: JsonObject): Replaced[] {
  return asArray(restored.replaced).map(asObject).map(({ database, id, lastMessage, by }) => (
    { database: String(database), id: String(id), lastMessage: String(lastMessage), by: String(by) }
  ));
}

/** Each database in these lists, with the directories that use it, outermost first. */
export function databasesIn(lists: JsonObject[]): Map<string, string[]> {
  const listed = lists.flatMap(projectsIn);
  // One run with `--data-dir` takes the project's usual folder off Crush's list.
  const usual = listed.flatMap(({ dir }) => defaultDatabases(dir).map((database): Project => ({ dir, database })));
  const projects = [...listed, ...usual].sort((a, b) => a.dir.length - b.dir.length || (a.dir < b.dir ? -1 : 1));
  const sharers = Map.groupBy(projects, ({ database }) => realPath(database)).values();
  return new Map(sharers.map((same) => [same[0].database, [...new Set(same.map(({ dir }) => dir))]]));
}

export function list(folder: Entry, home: string): Entry[] | Promise<Entry[]> {
  if (folder.role) return sessionEntries(folder.path, JSON.parse(folder.role));
  const restored = readList(restoredList(home));
  const stale = Map.groupBy(replacedIn(restored), ({ database }) => database);
  return Array.from(databasesIn([readList(projectList(home)), restored]), ([path, dirs]) => {
    const replaced = stale.get(path) ?? [];
    // SQLite writes to its write-ahead log first, and to the database's own file only much later.
    const companions = [`${path}-wal`, ...replaced.map(({ by }) => by)];
    return { path, kind: "folder", companions, role: JSON.stringify({ dirs, replaced }) };
  });
}

/** One entry for each session, which covers its subagents too. */
async function sessionEntries(
  database: string,
  { dirs, replaced }: { dirs: string[]; replaced: Replaced[] },
): Promise<Entry[]> {
  const file = statOf(database);
  if (!file?.isFile || file.size === 0) return [];
  // A path that was cut short can name any file of the user's.
  if (isCutShort(database) && startOfFile(database, SQLITE_START.length) !== SQLITE_START) return [];
  // A reply grows, and a user may cut a secret out, without a change to the session's row. Sizes are in the rows' headers.
  const rows = await withDatabase(database, (snapshot) =>
    snapshot.has("sessions")
      ? snapshot.query(
        `SELECT id, parent_session_id parent, json_array(title, updated_at, message_count, prompt_tokens, (
           SELECT total(octet_length(parts)) FROM messages WHERE session_id = s.id
         )) version,
         (SELECT id FROM messages WHERE session_id = s.id ORDER BY rowid DESC LIMIT 1) last
         FROM sessions s ORDER BY id`,
      )
      : []);
  const runs = Map.groupBy(scriptedRuns(database, dirs, Infinity), String);
  const children = Map.groupBy(rows, ({ parent }): unknown => parent || undefined);
  const versionOf = (row: JsonObject): string => [row.version, children.get(row.id)?.map(versionOf)].join();
  const below = (row: JsonObject): unknown[] =>
    (children.get(row.id) ?? []).flatMap((child) => [child.id, ...below(child)]);
  const counts = (row: JsonObject): boolean =>
    !replaced.some(({ id, lastMessage, by }) => id === row.id && lastMessage === row.last && statOf(by));
  return (children.get(undefined) ?? []).filter(counts).map((row) => {
    const session = String(row.id);
    return {
      path: transcriptName(database, session),
      kind: "file",
      session,
      version: String(fingerprint(versionOf(row))),
      role: JSON.stringify({ dirs, runs: runs.get(session)?.length, subagents: below(row) }),
    };
  });
}
