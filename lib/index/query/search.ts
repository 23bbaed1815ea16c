import type { Pattern } from "../../core/pattern.ts";
import { nameOfKey, notesOf, type Session, sessionKey } from "../../core/session.ts";
import type { Index } from "../db/database.ts";
import { IDS_PER_FILE } from "../db/schema.ts";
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

/** A query for each session's earliest match and number of matches. `matches` gives a row for each match. */
function earliestOf(matches: string): string {
  const earliest = "place, id, min(time) time, has_secret";
  // Grouping by file first spares looking up the session of every match. A hook's file may speak of many sessions.
  return `SELECT ${earliest}, sum(count) count, owner FROM (
      SELECT ${earliest}, count(*) count, coalesce(reported_for,
        (SELECT session FROM files f INDEXED BY files_sessions WHERE f.id = found.id / ${IDS_PER_FILE})) owner
      FROM (${matches}) found GROUP BY id / ${IDS_PER_FILE}, reported_for)
    GROUP BY owner`;
}

/** One hit for each session that matches in one of the tables, in no order. Each table has its own pattern. */
export function searchTables(index: Index, searches: [SearchedTable, Pattern][], filter: Filter): Hit[] {
  if (searches.length === 0) return [];
  const wheres = searches.map(([table, pattern]) =>
    whereTime(whereText(new Where(), index, table, pattern).and(isOwn(table)), filter, "e.time")
  );
  const matches = searches.map(([table], nth) =>
    `SELECT '${table}' place, id, time, has_secret, ${table === "commands" ? "" : "NULL"} reported_for
     FROM ${table} e WHERE ${wheres[nth]}`
  );
  const wanted = whereSession(new Where(), filter);
  const fields = ["place", "hit.id", "time", "count", "has_secret", "s.key", "s.hash", "s.starred", "s.dir"];
  // A list for each field is quicker to get than a row for each hit.
  const lists = index.get<Record<string, string>>(
    `SELECT ${fields.map((field) => `json_group_array(${field})`)}
     FROM (${earliestOf(matches.join(" UNION ALL "))}) hit
     CROSS JOIN sessions s INDEXED BY sessions_in_brief ON s.key = owner WHERE ${wanted}`,
    ...[...wheres, wanted].flatMap(({ values }) => values),
  )!;
  const [tables, ids, times, counts, secrets, keys, hashes, starred, dirs] = Object.values(lists).map((list) =>
    JSON.parse(list)
  );
  return (keys as string[]).map((key, at): Hit => {
    const { tool, id } = nameOfKey(key);
    const session = { tool, id, hash: hashes[at], starred: starred[at] === 1, dir: dirs[at] ?? undefined };
    const row = { table: tables[at], id: ids[at] };
    return { session, count: counts[at], time: times[at], text: "", hasSecret: secrets[at], row };
  });
}

/** Fills in the text of the hits that will be shown. Most others lose to an earlier one, or to a limit. */
export function fetchTexts(index: Index, hits: Hit[]): void {
  for (const [table, group] of Map.groupBy(hits, ({ row }) => row?.table)) {
    if (!table) continue;
    group.sort((a, b) => a.row!.id - b.row!.id);
    // Long texts are quicker to get as rows than as JSON.
    const rows = index.all<{ text: string }>(
      `SELECT text FROM json_each(?) chosen CROSS JOIN ${table} e ON e.id = chosen.value`,
      JSON.stringify(group.map(({ row }) => row!.id)),
    );
    group.forEach((hit, at) => hit.text = rows[at].text);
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
