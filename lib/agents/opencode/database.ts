// opencode's database also holds credentials. Only the tables session, message and part are ever read.
import type { DatabaseSync } from "node:sqlite";
import { messageOf } from "../../core/errors.ts";
import { statOf } from "../../core/files.ts";
import { asText, type JsonObject, parseObject } from "../../core/json.ts";
import { realPath } from "../../core/paths.ts";
import { fingerprint } from "../../core/text.ts";
import type { Entry } from "../source.ts";
import { transcriptName } from "./layout.ts";

/** A session's own time does not follow its messages, and reading every part's would mean reading all of the file. */
const VERSIONS = `
  SELECT id, parent_id, json_array(
    time_updated, title, directory, revert,
    (SELECT count(*) FROM part WHERE session_id = session.id),
    (SELECT total(time_updated + octet_length(data)) FROM
      (SELECT time_updated, data FROM part WHERE session_id = session.id ORDER BY rowid DESC LIMIT 16))
  ) version FROM session ORDER BY id`;

/** Answers from one snapshot. A reader of a write-ahead log never blocks the writer. */
async function withDatabase<T>(path: string, ask: (database: DatabaseSync) => T): Promise<T> {
  // The bundler would move a plain import to the start of every command and hook.
  const sqlite = await import("node:sqlite");
  // With no log, nobody has it open. An ordinary connection would then create one, and could not remove it.
  const isAtRest = !statOf(`${realPath(path)}-wal`) && !statOf(`${realPath(path)}-journal`);
  const address = isAtRest ? `file:${path.replace(/[%?#]/g, encodeURIComponent)}?immutable=1` : path;
  let database: DatabaseSync | undefined;
  try {
    database = new sqlite.DatabaseSync(address, { readOnly: true });
    database.exec("PRAGMA busy_timeout = 500; BEGIN");
    return ask(database);
  } catch (error) {
    // As an SQLite error it would be taken for damage to our own index.
    throw new Error(messageOf(error));
  } finally {
    database?.close();
  }
}

/** One entry for each session, which covers its subagents too. */
export async function sessionEntries(path: string): Promise<Entry[]> {
  if (!statOf(path)?.size) return [];
  const rows = await withDatabase(path, (database) => database.prepare(VERSIONS).all());
  const children = Map.groupBy(rows, (row) => row.parent_id);
  const versionOf = (row: JsonObject): string => [row.version, children.get(String(row.id))?.map(versionOf)].join();
  return (children.get(null) ?? []).map((row) => ({
    path: transcriptName(path, String(row.id)),
    kind: "file",
    session: String(row.id),
    version: String(fingerprint(versionOf(row))),
  }));
}

/** A session as `opencode import` takes it, and under `subagents` those that worked for it. */
export function exportSession(path: string, id: string): Promise<JsonObject> {
  return withDatabase(path, (database) => {
    const rows = (sql: string, key: unknown): JsonObject[] => database.prepare(sql).all(String(key));
    const exported = (row: JsonObject): JsonObject => {
      const sessionID = row.id;
      const parts = rows("SELECT id, message_id, data FROM part WHERE session_id = ? ORDER BY id", sessionID);
      const partsByMessage = Map.groupBy(parts, (part) => part.message_id);
      const messages = rows("SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id", sessionID);
      return {
        info: infoOf(row),
        messages: messages.map(({ id: messageID, data }) => ({
          info: { ...objectIn(data), id: messageID, sessionID },
          parts: (partsByMessage.get(messageID) ?? [])
            .map(({ id, data }) => ({ ...objectIn(data), id, sessionID, messageID })),
        })),
        subagents: rows("SELECT * FROM session WHERE parent_id = ? ORDER BY time_created", sessionID).map(exported),
      };
    };
    const [session] = rows("SELECT * FROM session WHERE id = ? AND parent_id IS NULL", id);
    if (!session) throw new Error("the session is no longer in the database");
    return exported(session);
  });
}

function objectIn(column: unknown): JsonObject | undefined {
  return parseObject(asText(column) ?? "");
}

/** The share link is left out: it is a way in for anyone who has it. */
function infoOf(row: JsonObject): JsonObject {
  const { id, slug, directory, title, version } = row;
  return {
    id,
    slug,
    projectID: row.project_id,
    directory,
    title,
    version,
    agent: asText(row.agent),
    model: objectIn(row.model),
    revert: objectIn(row.revert),
    permission: parseObject(`{"rules":${row.permission}}`)?.rules ?? undefined,
    time: { created: row.time_created, updated: row.time_updated },
  };
}
