import type { Pattern } from "../../core/pattern.ts";
import { nameOfKey, notesOf, type Session, sessionKey } from "../../core/session.ts";
import type { Index } from "../db/database.ts";
import { fileOf } from "../db/schema.ts";
import { sessionsWhere } from "./sessions.ts";
import { type Filter, isOwn, Where, whereHolds, whereSession, whereText, whereTime } from "./where.ts";

export type SearchedTable = "prompts" | "replies" | "commands";

/** One session's matches. */
export interface Hit {
  /** For thousands of hits, these few fields are far cheaper to get than all of them. */
  session: Pick<Session, "id" | "tool" | "hash" | "starred" | "dir">;
  /** NaN if the matches were not counted. */
  count: number;
  /** When the earliest match was written. */
  time: number;
  /** The whole text of the earliest match. Empty until `fetchTexts` if the hit has a `row`. */
  text: string;
  /** 0 if the index knows that the text has nothing to mask. */
  hasSecret?: number;
  row?: { table: SearchedTable; id: number };
}

/** The matches in one file, or those that hooks reported for one session. The other fields are the earliest one's. */
interface Group {
  count: number;
  time: number;
  table: SearchedTable;
  id: number;
}

/** A file's id, or the key of the session for which a hook reported a command. */
type Origin = number | string;

/** The sessions of some origins, as a list for each field. */
type Owners = [origins: Origin[], keys: string[], hashes: string[], starred: number[], dirs: (string | null)[]];

/** Joins the hits of one session, and sorts by time. */
export function mergeHits(hits: Hit[]): Hit[] {
  const bySession = new Map<string, Hit>();
  for (const hit of hits.sort((a, b) => a.time - b.time || (a.session.id < b.session.id ? -1 : 1))) {
    const key = sessionKey(hit.session);
    const earlier = bySession.get(key);
    if (earlier) earlier.count += hit.count;
    else bySession.set(key, hit);
  }
  return [...bySession.values()];
}

/** The matches in these tables, each of which has its own pattern. SQLite would sort them all to group them. */
function groupedMatches(index: Index, searches: [SearchedTable, Pattern][], filter: Filter): Map<Origin, Group> {
  const groups = new Map<Origin, Group>();
  for (const [table, pattern] of searches) {
    const where = whereTime(whereText(new Where(), index, table, pattern).and(isOwn(table)), filter, "e.time");
    const columns = table === "commands" ? ["id", "time", "reported_for"] : ["id", "time"];
    const [ids, times, reported = []] = index.lists<[number[], number[], (string | null)[]?]>(
      columns,
      `FROM ${table} e WHERE ${where}`,
      ...where.values,
    );
    for (let at = 0; at < ids.length; at++) {
      const origin = reported[at] ?? fileOf(ids[at]);
      const group = groups.get(origin);
      if (!group || times[at] < group.time) {
        groups.set(origin, { count: (group?.count ?? 0) + 1, time: times[at], table, id: ids[at] });
      } else group.count++;
    }
  }
  return groups;
}

/** Leaves out the origins whose session does not pass the filter. */
function ownersOf(index: Index, origins: Origin[], filter: Filter): Owners {
  const wanted = whereSession(new Where(), filter);
  return index.lists(
    ["origin.value", "s.key", "s.hash", "s.starred", "s.dir"],
    `FROM json_each(?) origin LEFT JOIN files f INDEXED BY files_sessions ON f.id = origin.value
     CROSS JOIN sessions s INDEXED BY sessions_in_brief ON s.key = coalesce(f.session, origin.value) WHERE ${wanted}`,
    JSON.stringify(origins),
    ...wanted.values,
  );
}

/** The hits in these tables, in no order. A session has one for each of its files that matches. */
export function searchTables(index: Index, searches: [SearchedTable, Pattern][], filter: Filter): Hit[] {
  const groups = groupedMatches(index, searches, filter);
  const [origins, keys, hashes, starred, dirs] = index.withLookups(
    groups.size,
    () => ownersOf(index, [...groups.keys()], filter),
  );
  return origins.map((origin, at): Hit => {
    const { tool, id } = nameOfKey(keys[at]);
    const row = groups.get(origin)!;
    const session = { tool, id, hash: hashes[at], starred: starred[at] === 1, dir: dirs[at] ?? undefined };
    return { session, count: row.count, time: row.time, text: "", hasSecret: undefined, row };
  });
}

/** Fills in the text of the hits that will be shown. Most others lose to an earlier one, or to a limit. */
export function fetchTexts(index: Index, hits: Hit[]): void {
  for (const [table, group] of Map.groupBy(hits, ({ row }) => row?.table)) {
    if (!table) continue;
    // Long texts are quicker to get as rows than as JSON.
    const rows = index.all<{ text: string; hasSecret: number }>(
      `SELECT text, has_secret hasSecret FROM json_each(?) chosen CROSS JOIN ${table} e ON e.id = chosen.value`,
      JSON.stringify(group.map(({ row }) => row!.id)),
    );
    group.forEach((hit, at) => {
      hit.text = rows[at].text;
      hit.hasSecret = rows[at].hasSecret;
    });
  }
}

/** The hits in notes, names and summaries, in no order. A session may have several. */
export function searchNotes(index: Index, pattern: Pattern, filter: Filter): Hit[] {
  const where = whereTime(whereSession(new Where().and("+s.listed = 1"), filter), filter, "s.updated");
  const candidates = sessionsWhere(index, whereHolds(where, "s.searched", pattern.words ?? [])).flatMap((session) =>
    notesOf(session).map((text) => ({ session, count: 1, time: session.updated ?? 0, text }))
  );
  const matches = pattern.test(candidates.map(({ text }) => text));
  return candidates.filter((_, at) => matches[at]);
}
