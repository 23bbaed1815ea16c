// Before Cursor wrote transcripts, its CLI kept a chat only in `store.db`. The table `meta` names a root among the
// `blobs`, which lists the ids of the messages. Each message is a blob of JSON.
import { toText } from "../../core/files.ts";
import { asArray, asInteger, asObject, asText, type JsonObject, parseObject } from "../../core/json.ts";
import { withDatabase } from "../shared/database.ts";

export interface StoredChat {
  title?: string;
  dir?: string;
  began?: number;
  /** The messages, as the records of a transcript. */
  records: JsonObject[];
}

/** The root is a protobuf message that begins with its ids: each is field 1, and 32 bytes long. */
const LEADING_IDS = /0a20([0-9a-f]{64})/gy;

export function readChatStore(path: string): Promise<StoredChat> {
  return withDatabase(path, (snapshot) => {
    const blob = (id: unknown): Uint8Array => {
      const data = snapshot.rows("blobs", "id = ?", id)[0]?.data;
      return data instanceof Uint8Array ? data : new Uint8Array();
    };
    const hex = asText(snapshot.rows("meta", "key = ?", "0")[0]?.value) ?? "";
    const { latestRootBlobId, name, createdAt } = parseObject(toText(Uint8Array.fromHex(hex))) ?? {};
    const messages = Array.from(blob(latestRootBlobId).toHex().matchAll(LEADING_IDS), ([, id]) => toText(blob(id)))
      .map((text) => asObject(parseObject(text)));
    const context = asText(messages.find(({ role }) => role === "user")?.content) ?? "";
    const dir = /^Workspace Path: (.+)/m.exec(context)?.[1];
    return { title: asText(name), dir, began: asInteger(createdAt), records: messages.map(recordOf) };
  });
}

function recordOf({ role, content }: JsonObject): JsonObject {
  const blocks = asArray(content).map(asObject).map(({ type, text, toolName, args }) =>
    type === "text" ? { text } : { name: toolName, input: args }
  );
  return { role, message: { content: asText(content) ?? blocks } };
}
