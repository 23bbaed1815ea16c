// The index holds no output and no diff, but it knows which files have them, and whose they are.
import type { Entry } from "../../agents/source.ts";
import { nameOfKey } from "../../core/session.ts";
import type { Index } from "../db/database.ts";
import { IDS_PER_FILE, LIST } from "../db/schema.ts";
import type { Hit } from "./search.ts";
import { type Filter, isOwn, Where, whereSession, whereTime } from "./where.ts";

/** The tables whose events have details: a command's output, or an edit's diff. */
export type DetailedTable = "commands" | "edits";

/** A transcript or kept copy, with all that it takes to read it again. */
export interface FileToRead {
  /** The name of its source. */
  source: string;
  home: string;
  entry: Entry;
}

export interface FileWithSteps extends FileToRead {
  /** `StepTimes` as JSON. Few files have a match, and as arrays the others' steps would take several times the memory. */
  steps: string;
}

/** For each of the tables that were asked for, the fingerprint and time of a file's events, in order. */
export type StepTimes = [fingerprint: number, time: number][][];

const COMMANDS_AT_ONCE = 2000;

export function filesWithIds(index: Index, ids: number[]): FileToRead[] {
  return index.json(
    `SELECT json_group_array(json_object('source', n.source, 'home', n.home, 'entry', json(n.entry)) ORDER BY f.updated DESC)
     FROM files f CROSS JOIN entries n ON n.id = f.id WHERE f.id IN ${LIST}`,
    JSON.stringify(ids),
  );
}

/**
 * The files that have events of their own in the tables, as far as the filter lets those through. Newest first.
 * `hides` tells from their texts which commands to leave out.
 */
export function filesWithSteps(
  index: Index,
  tables: DetailedTable[],
  filter: Filter,
  hides?: (commands: string[]) => boolean[],
): (FileWithSteps & Pick<Hit, "session">)[] {
  const inFile = `e.id BETWEEN f.id * ${IDS_PER_FILE} AND (f.id + 1) * ${IDS_PER_FILE} - 1`;
  const wheres = tables.map((table) => {
    const where = whereTime(new Where().and(isOwn(table)), filter, "e.time");
    if (table !== "commands" || !hides) return where.and(inFile);
    return where.and(inFile).and(`+e.id NOT IN ${LIST}`, JSON.stringify(hiddenIds(index, hides)));
  });
  const steps = tables.map((table, at) =>
    `json((SELECT json_group_array(json_array(fingerprint, time)) FROM ${table} e WHERE ${wheres[at]}))`
  );
  const ofSession = whereSession(new Where(), filter);
  type Row = Record<"source" | "home" | "entry" | "steps" | "key" | "hash", string> & { starred: 0 | 1; dir?: string };
  const rows = index.all<Row>(
    `SELECT n.source, n.home, n.entry, json_array(${steps}) steps, s.key, s.hash, s.starred, s.dir
     FROM files f CROSS JOIN sessions s ON s.key = f.session CROSS JOIN entries n ON n.id = f.id
     WHERE ${ofSession} ORDER BY f.updated DESC`,
    ...[...wheres, ofSession].flatMap(({ values }) => values),
  );
  return rows.filter(({ steps }) => /\d/.test(steps)).map(({ source, home, entry, steps, key, hash, starred, dir }) => {
    const session = { ...nameOfKey(key), hash, starred: starred === 1, dir: dir ?? undefined };
    return { source, home, entry: JSON.parse(entry), steps, session };
  });
}

function hiddenIds(index: Index, hides: (commands: string[]) => boolean[]): number[] {
  const ids: number[] = [];
  for (let after = -1;;) {
    const sql = `SELECT id, text FROM commands WHERE id > ? ORDER BY id LIMIT ${COMMANDS_AT_ONCE}`;
    const rows = index.all<{ id: number; text: string }>(sql, after);
    if (rows.length === 0) return ids;
    const hidden = hides(rows.map(({ text }) => text));
    ids.push(...rows.filter((_, at) => hidden[at]).map(({ id }) => id));
    after = rows.at(-1)!.id;
  }
}
