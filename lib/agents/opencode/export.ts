// A whole session as one object: `info` and `messages` as opencode imports them, and under `subagents` the sessions
// that worked for it. The two versions differ in both, and each session is given in the form in which it is stored.
import { asArray, asObject, asText, type JsonObject, parseObject } from "../../core/json.ts";
import { type Snapshot, withDatabase } from "../shared/database.ts";
import { databaseOf } from "../shared/database_path.ts";
import { objectIn, oldRowCounts, type SessionTable, upgradeTimeOf } from "./database.ts";
import { exportFromFiles } from "./files.ts";
import { isInFiles } from "./layout.ts";
import { upgraded } from "./upgrade.ts";

export async function exportSession(transcript: string, id: string): Promise<JsonObject> {
  if (isInFiles(transcript)) return exportFromFiles(transcript);
  return await withDatabase(databaseOf(transcript), (snapshot) => {
    const [[old], [current]] = [snapshot.rows("session", "id = ?", id), snapshot.rows("session_v2", "id = ?", id)];
    const table = old && oldRowCounts(old, current, upgradeTimeOf(snapshot)) ? "session" : "session_v2";
    const row = table === "session" ? old : current;
    if (!row || row.parent_id) throw new Error("the session is no longer in the database");
    return exported(snapshot, table, row);
  });
}

function exported(snapshot: Snapshot, table: SessionTable, row: JsonObject): JsonObject {
  const subagents = snapshot.rows(table, "parent_id = ? ORDER BY time_created", row.id)
    .map((child) => exported(snapshot, table, child));
  const [oldRow] = table === "session" ? [row] : snapshot.rows("session", "id = ?", row.id);
  const old = oldRow && inVersion1(snapshot, oldRow);
  if (table === "session_v2") return { ...withWhatUpgradeLost(inVersion2(snapshot, row), old), subagents };
  // The previews of version 2 had its messages, but the old table of sessions.
  const preview = asArray(old.messages).length === 0 ? inVersion2(snapshot, row) : undefined;
  return { ...asArray(preview?.messages).length > 0 ? preview : old, subagents };
}

/** The share link is left out, because anyone who has it can open the session. So is whatever plugins stored. */
function commonInfo(row: JsonObject): JsonObject {
  return {
    id: row.id,
    projectID: row.project_id,
    title: row.title ?? undefined,
    agent: asText(row.agent),
    model: objectIn(row.model),
    revert: objectIn(row.revert),
    time: { created: row.time_created, updated: row.time_updated },
  };
}

function rulesOf(row: JsonObject): unknown {
  return parseObject(`{"rules":${row.permission}}`)?.rules ?? undefined;
}

function inVersion1(snapshot: Snapshot, row: JsonObject): JsonObject {
  const { id: sessionID, slug, directory, version } = row;
  const parts = Map.groupBy(snapshot.rows("part", "session_id = ? ORDER BY id", sessionID), (part) => part.message_id);
  const messages = snapshot.rows("message", "session_id = ? ORDER BY time_created, id", sessionID);
  return {
    info: { ...commonInfo(row), slug, directory, version, permission: rulesOf(row) },
    messages: messages.map(({ id: messageID, data }) => ({
      info: { ...objectIn(data), id: messageID, sessionID },
      parts: (parts.get(messageID) ?? []).map(({ id, data }) => ({ ...objectIn(data), id, sessionID, messageID })),
    })),
  };
}

function inVersion2(snapshot: Snapshot, row: JsonObject): JsonObject {
  // A message that is still being written has its content in a table of its own.
  const parts = snapshot.rows("session_part", "session_id = ? ORDER BY ordinal", row.id);
  const partsByMessage = Map.groupBy(parts, (part) => part.message_id);
  const { tokens_input: input, tokens_output: output, tokens_reasoning: reasoning } = row;
  return {
    info: {
      ...commonInfo(row),
      location: { directory: row.directory },
      permissions: rulesOf(row),
      cost: row.cost,
      tokens: { input, output, reasoning, cache: { read: row.tokens_cache_read, write: row.tokens_cache_write } },
    },
    messages: snapshot.rows("session_message", "session_id = ? ORDER BY seq", row.id).map(({ id, type, data }) => {
      const content = partsByMessage.get(id)?.map((part) => objectIn(part.data));
      return { ...objectIn(data), ...content && { content }, id, type };
    }),
    queued: snapshot.rows("session_inbox", "session_id = ? AND type = 'user' ORDER BY enqueued_seq", row.id)
      .map(({ id, type, payload, time_created }) => ({
        ...objectIn(payload),
        id,
        type,
        time: { created: time_created },
      })),
  };
}

/**
 * The upgrade rewords prompts, leaves out those that went straight to a subagent, and forgets which sessions were
 * scripted. The old tables still have all that, and with it a prompt stays the same record as before the upgrade.
 */
function withWhatUpgradeLost(session: JsonObject, old: JsonObject | undefined): JsonObject {
  if (!old) return session;
  const { messages: oldMessages, startedByScript } = upgraded(old);
  const originals = new Map<unknown, { original: JsonObject; lostBefore: JsonObject[] }>();
  const present = new Set(asArray(session.messages).map((message) => asObject(message).id));
  const lost: JsonObject[] = [];
  for (const original of asArray(oldMessages).map(asObject)) {
    if (present.has(original.id)) originals.set(original.id, { original, lostBefore: lost.splice(0) });
    else if (original.type === "user" && asObject(original.metadata).command) lost.push(original);
  }
  const messages = asArray(session.messages).map(asObject).flatMap((message) => {
    const { original, lostBefore = [] } = originals.get(message.id) ?? {};
    if (!original || original.type !== message.type) return [...lostBefore, message];
    const metadata = { ...asObject(message.metadata), ...asObject(original.metadata) };
    // Without a list of agents, a prompt in quotes would be taken for one from `opencode run`.
    const restored = message.type === "user" ? { text: original.text, agents: message.agents ?? [] } : {};
    return [...lostBefore, { ...message, ...restored, tokens: original.tokens, metadata }];
  });
  return { ...session, messages, startedByScript };
}
