// A block is the text that is indexed as one: a few hundred events of one file, a session's notes, or a handoff log.
import { runsXmarks } from "../../core/own_commands.ts";
import { withTilde } from "../../core/paths.ts";
import { notesOf, type Session } from "../../core/session.ts";
import { fingerprint } from "../../core/text.ts";
import type { Index } from "../db/database.ts";
import { eventsOfFile, LIST } from "../db/schema.ts";
import { isOwn } from "../query/where.ts";
import { RANKED_PLACES, type RankedPlace } from "./schema.ts";

export interface Block {
  /** The key of its session. */
  key: string;
  /** Tells it from the session's other blocks. A block that has only grown keeps its name. */
  name: string;
  /** Changes when its content does. */
  signature: string;
  /** Roughly how much text it has. */
  bytes: number;
  /** For a block of events, the first id in its range. */
  firstEvent: number | null;
  /** For any other, its texts as JSON. */
  texts: string | null;
}

/** One message, command or note. `source` is an event's id, or the text's number in its block. */
export type BlockText = [source: number, place: number, time: number, text: string];

const BLOCK_EVENTS = 512;
const TABLES = ["prompts", "replies", "commands", "edits"] as const;
/** The block of the commands that only a hook saw. */
const REPORTED = "reported";

/** The blocks that these sessions have now. */
export function blocksOf(index: Index, keys: string[]): Block[] {
  const columns = (table: string): string =>
    `e.id, octet_length(e.searched) ${table === "commands" ? "+ coalesce(octet_length(e.errors), 0)" : ""} bytes`;
  const inFiles = TABLES.map((table) =>
    `SELECT f.session key, f.reading, ${columns(table)} FROM files f ${eventsOfFile(table)}
     WHERE f.session IN ${LIST.replace("?", "?1")} AND ${isOwn(table)}`
  );
  const totals = "count(*) || ' ' || sum(id % 65521) || ' ' || sum(bytes) signature, sum(bytes) bytes";
  const ofEvents = index.json<Block[]>(
    `SELECT json_group_array(json_object('key', key, 'name', name, 'signature', signature, 'bytes', bytes,
       'firstEvent', first, 'texts', NULL))
     FROM (SELECT key, reading || ' ' || (id / ${BLOCK_EVENTS}) name, ${totals}, id - id % ${BLOCK_EVENTS} first
           FROM (${inFiles.join(" UNION ALL ")}) GROUP BY id / ${BLOCK_EVENTS}
       UNION ALL SELECT key, '${REPORTED}', ${totals}, NULL
           FROM (SELECT reported_for key, ${columns("commands")} FROM commands e
                 WHERE reported_for IN ${LIST.replace("?", "?1")} AND ${isOwn("commands")}) GROUP BY key)`,
    JSON.stringify(keys),
  );
  const sessions = index.json<Record<string, Session>>(
    `SELECT json_group_object(key, json(session)) FROM sessions WHERE key IN ${LIST}`,
    JSON.stringify(keys),
  );
  const ofNotes = Object.entries(sessions).map(([key, session]) =>
    textBlock(key, "notes", "notes", 0, descriptionsOf(session))
  );
  return [...ofEvents.filter(({ key }) => key in sessions), ...ofNotes];
}

/** What describes a session. */
function descriptionsOf(session: Session): string[] {
  const { earlierNotes = [], dir, branch, tool } = session;
  // The folders further up are the same for all of a user's projects.
  const folder = dir && withTilde(dir).split("/").slice(-2).join("/");
  return [...notesOf(session), ...earlierNotes, [folder, branch, tool].filter(Boolean).join(", ")];
}

export function textBlock(key: string, name: string, place: RankedPlace, time: number, contents: string[]): Block {
  const texts = JSON.stringify(contents.map((text, at): BlockText => [at, RANKED_PLACES.indexOf(place), time, text]));
  return { key, name, signature: String(fingerprint(texts)), bytes: texts.length, firstEvent: null, texts };
}

/** A block's texts in order, without the commands that `hides` rejects and what they printed. */
export function textsOf(index: Index, block: Block, hides?: (commands: string[]) => boolean[]): BlockText[] {
  if (block.texts !== null) return JSON.parse(block.texts);
  const select = (table: typeof TABLES[number], range: string): string =>
    `SELECT id, ${RANKED_PLACES.indexOf(table)} place, time, text, ${table === "commands" ? "errors" : "NULL errors"}
     FROM ${table} e WHERE ${range} AND ${isOwn(table)}`;
  const rows = block.firstEvent === null
    ? select("commands", "reported_for = ?1")
    : TABLES.map((table) => select(table, `id BETWEEN ?1 AND ?1 + ${BLOCK_EVENTS - 1}`)).join(" UNION ALL ");
  const events = index.json<[...BlockText, errors: string | null][]>(
    `SELECT json_group_array(json_array(id, place, time, text, errors)) FROM (${rows})`,
    block.firstEvent ?? block.key,
  ).sort((a, b) => a[0] - b[0]);

  const commands = events.filter((event) => RANKED_PLACES[event[1]] === "commands");
  const hidden = hides?.(commands.map((event) => event[3]));
  // A lookup with xmarks repeats the query, and prints text of other sessions.
  const leftOut = new Set(commands.filter((event, at) => hidden?.[at] || runsXmarks(event[3])));
  const texts: BlockText[] = [];
  for (const event of events.filter((event) => !leftOut.has(event))) {
    texts.push(event as unknown as BlockText);
    if (event[4]) texts.push([event[0], RANKED_PLACES.indexOf("output"), event[2], event[4]]);
  }
  return texts;
}
