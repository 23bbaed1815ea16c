// What the user and the agent said to each other. Each query walks ids from a known place and stops early,
// so that the picker stays quick in the longest session.
import type { Pattern } from "../../core/pattern.ts";
import { sessionKey, type SessionName } from "../../core/session.ts";
import type { Index } from "../db/database.ts";
import { fileOf, idRange } from "../db/schema.ts";
import { isOwn, Where, whereText } from "./where.ts";

/** A prompt or a reply. */
export interface Said {
  kind: "prompt" | "reply";
  id: number;
  time: number;
  text: string;
}

/** Where messages are, and which rows `e` count. */
export const SAID = [
  { kind: "prompt", table: "prompts", isSaid: isOwn() },
  { kind: "reply", table: "replies", isSaid: `${isOwn()} AND NOT e.subagent` },
] as const;

/** The `count` first messages with ids in the range, or the last if `count` is negative, oldest first. */
function inRange(index: Index, range: number[], count: number, pattern?: Pattern): Said[] {
  const found = SAID.flatMap(({ kind, table, isSaid }) => {
    const where = new Where().and(`e.id BETWEEN ? AND ? AND ${isSaid}`, ...range);
    if (pattern) whereText(where, index, table, pattern);
    return index.all<Said>(
      `SELECT '${kind}' kind, id, time, text FROM ${table} e WHERE ${where}
       ORDER BY id ${count < 0 ? "DESC" : "ASC"} LIMIT ?`,
      ...where.values,
      Math.abs(count),
    );
  });
  return taken(found.sort((a, b) => a.id - b.id), count);
}

function taken(messages: Said[], count: number): Said[] {
  return count < 0 ? messages.slice(count) : messages.slice(0, count);
}

/** A session's first `count` messages, or its last if `count` is negative. With a pattern, only those that match. */
export function messagesOf(index: Index, session: SessionName, count: number, pattern?: Pattern): Said[] {
  const files = index.column<number>(
    "SELECT id FROM files WHERE session = ? AND role = 'main' ORDER BY updated",
    sessionKey(session),
  );
  return taken(files.flatMap((file) => inRange(index, idRange(file), count, pattern)), count);
}

/** The `count` messages that follow one in its transcript, or that precede it if `count` is negative. */
export function messagesBeside(index: Index, { id }: Said, count: number): Said[] {
  const [first, last] = idRange(fileOf(id));
  return inRange(index, count < 0 ? [first, id - 1] : [id + 1, last], count);
}
