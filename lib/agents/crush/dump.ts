// A whole session as one object: its row as `info`, its `messages`, and the `subagents` that worked for it. Columns that
// hold JSON are parsed, and attached texts are decoded, so that masking sees what they hold.
import { toBytes, toText } from "../../core/files.ts";
import { asArray, asObject, asText, type JsonObject, parseObject } from "../../core/json.ts";
import { withDatabase } from "../shared/database.ts";
import { databaseOf } from "../shared/database_path.ts";

interface Shortcuts {
  /** May shorten the text of a message's parts before that is parsed. */
  abridge?(parts: string): string;
  /** The ids of the subagents, at any depth. Crush has no index by parent, so finding them reads every session's row. */
  subagents?: string[];
}

const UUID_LENGTH = 36;
/** A copy's ids differ from the original's in this many characters at their start. */
const RENAMED_LENGTH = 8;

export function sessionRows(
  transcript: string,
  id: string,
  { abridge = (parts) => parts, subagents }: Shortcuts = {},
): Promise<JsonObject> {
  return withDatabase(databaseOf(transcript), (snapshot) => {
    const candidates = subagents
      ? snapshot.rows(
        "sessions",
        "id IN (SELECT value FROM json_each(?)) ORDER BY rowid",
        JSON.stringify([id, ...subagents]),
      )
      : snapshot.rows("sessions", "id = ? OR parent_session_id <> '' ORDER BY rowid", id);
    const withMessages = (row: JsonObject): JsonObject => {
      // Times are in seconds, so the order of writing decides among equal ones.
      const messages = snapshot.rows("messages", "session_id = ? ORDER BY rowid", row.id);
      for (const message of messages) message.parts = listIn(abridge(String(message.parts)));
      const children = candidates.filter((child) => child.parent_session_id === row.id && child !== row);
      return { info: { ...row, todos: listIn(row.todos) }, messages, subagents: children.map(withMessages) };
    };
    const row = candidates.find((candidate) => candidate.id === id);
    if (!row) throw new Error("the session is no longer in the database");
    return withMessages(row);
  });
}

/** A column that holds no JSON stays as it is. */
function listIn(column: unknown): unknown {
  try {
    return JSON.parse(String(column));
  } catch {
    return column;
  }
}

/** The session with each of its rows, and those of its subagents, passed through `change`. */
function withRows(session: JsonObject, change: (row: JsonObject) => JsonObject): JsonObject {
  return {
    ...session,
    info: change(asObject(session.info)),
    messages: asArray(session.messages).map(asObject).map(change),
    subagents: asArray(session.subagents).map((child) => withRows(asObject(child), change)),
  };
}

function withAttachments(session: JsonObject, change: (file: JsonObject) => JsonObject): JsonObject {
  return withRows(session, (row) => {
    if (!Array.isArray(row.parts)) return row;
    const parts = row.parts.map(asObject)
      .map((part) => part.type === "binary" ? { ...part, data: change(asObject(part.data)) } : part);
    return { ...row, parts };
  });
}

export function withDecodedTexts(session: JsonObject): JsonObject {
  return withAttachments(session, (file) => {
    if (!asText(file.Data) || !/^text\/|json|xml|yaml/.test(String(file.MIMEType))) return file;
    return { ...file, Data: undefined, text: toText(Uint8Array.fromBase64(String(file.Data))) };
  });
}

export function withEncodedTexts(session: JsonObject): JsonObject {
  return withAttachments(
    session,
    ({ text, ...file }) => typeof text === "string" ? { ...file, Data: toBytes(text).toBase64() } : file,
  );
}

/** The dump of a copy that can lie beside the original. The ids of messages are unique in the whole database. */
export function renamed(dump: string, _from: string, to: string): string {
  const session = parseObject(dump);
  if (!session) return dump;
  return JSON.stringify(withRows(session, (row) => {
    const ids = ["id", "session_id", "parent_session_id", "summary_message_id"].filter((column) => asText(row[column]));
    return {
      ...row,
      ...Object.fromEntries(ids.map((column) => [column, to.slice(0, RENAMED_LENGTH) + stemOf(row[column])])),
    };
  }));
}

/** The part of an id that its copies share. */
export function stemOf(id: unknown): string {
  const text = String(id);
  return text.length < UUID_LENGTH ? text : text.slice(RENAMED_LENGTH);
}
