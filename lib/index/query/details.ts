// The index holds no output and no diff, but it knows which files have them, and whose they are.
import type { Entry } from "../../agents/source.ts";
import { nameOfKey } from "../../core/session.ts";
import type { Index } from "../db/database.ts";
import { idRange, IDS_PER_FILE, LIST } from "../db/schema.ts";
import type { Hit } from "./search.ts";
import { type Filter, isOwn, Where, whereSession, whereTime } from "./where.ts";

/** The tables whose events have details: a command's output, or an edit's diff. */
export type DetailedTable = "commands" | "edits";

/** A transcript or kept copy, with all that it takes to read it again. */
export interface IndexedFile {
  id: number;
  /** The name of its source. */
  source: string;
  home: string;
  entry: Entry;
  session: Hit["session"];
}

export function filesWithIds(index: Index, ids: number[]): IndexedFile[] {
  return filesWhere(index, new Where().and(`f.id IN ${LIST}`, JSON.stringify(ids)));
}

/** The files that have an event of their own in one of the tables, as far as the filter lets it through. Newest first. */
export function filesWithEvents(index: Index, tables: DetailedTable[], filter: Filter): IndexedFile[] {
  const inFile = `e.id BETWEEN f.id * ${IDS_PER_FILE} AND (f.id + 1) * ${IDS_PER_FILE} - 1`;
  const wheres = tables.map((table) => whereOwn(table, filter).and(inFile));
  const hasEvent = tables.map((table, at) => `EXISTS (SELECT 1 FROM ${table} e WHERE ${wheres[at]})`).join(" OR ");
  return filesWhere(index, whereSession(new Where(), filter).and(hasEvent, ...wheres.flatMap(({ values }) => values)));
}

/** Those of a file's events with these fingerprints that are its own and within the filter's time. */
export function ownEvents(
  index: Index,
  { file, table, fingerprints }: { file: number; table: DetailedTable; fingerprints: number[] },
  filter: Filter,
): { fingerprint: number; time: number; text: string }[] {
  const where = whereOwn(table, filter).and("e.id BETWEEN ? AND ?", ...idRange(file))
    .and(`+e.fingerprint IN ${LIST}`, JSON.stringify(fingerprints));
  return index.all(`SELECT fingerprint, time, text FROM ${table} e WHERE ${where} ORDER BY id`, ...where.values);
}

function whereOwn(table: DetailedTable, filter: Filter): Where {
  return whereTime(new Where().and(isOwn(table)), filter, "e.time");
}

function filesWhere(index: Index, where: Where): IndexedFile[] {
  type Row = [id: number, source: string, home: string, entry: Entry, key: string, hash: string, 0 | 1, string | null];
  const rows = index.json<Row[]>(
    `SELECT json_group_array(json_array(f.id, n.source, n.home, json(n.entry), s.key, s.hash, s.starred, s.dir)
       ORDER BY f.updated DESC)
     FROM files f CROSS JOIN sessions s ON s.key = f.session CROSS JOIN entries n ON n.id = f.id WHERE ${where}`,
    ...where.values,
  );
  return rows.map(([id, source, home, entry, key, hash, starred, dir]) => {
    const session = { ...nameOfKey(key), hash, starred: starred === 1, dir: dir ?? undefined };
    return { id, source, home, entry, session };
  });
}
