import { usesModelSummaries } from "../../core/settings.ts";
import type { Index } from "../db/database.ts";
import { HASH_LENGTH } from "../db/schema.ts";
import type { SessionInfo } from "../refresh/describe.ts";
import { titleOf } from "../titles.ts";
import { type Filter, Where, whereSession, whereTime } from "./where.ts";

export interface Session extends SessionInfo {
  hash: string;
  title: string | undefined;
}

/** What a table's row shows of its session. For thousands of rows, this is far cheaper to get than all of it. */
export type SessionLabel = Pick<Session, "id" | "hash" | "starred" | "tool" | "dir">;

export interface SessionQuery extends Filter {
  /** Leaves out scripted runs that have no star. */
  hideHeadless?: boolean;
  /** Only the newest this many. */
  limit?: number;
}

/** The sessions that meet a condition on `s`, oldest first. Unlisted ones too. */
export function sessionsWhere(index: Index, where: Where, limit: number = -1): Session[] {
  const rows = index.json<[string, SessionInfo][]>(
    `SELECT '[' || coalesce(group_concat('[' || json_quote(hash) || ',' || info || ']'), '') || ']'
     FROM (SELECT rowid chosen FROM sessions s WHERE ${where} ORDER BY updated DESC, id DESC LIMIT ?)
     CROSS JOIN sessions ON sessions.rowid = chosen`,
    ...where.values,
    limit,
  );
  const withAgentTitles = usesModelSummaries();
  return rows.reverse().map(([hash, info]) => Object.assign(info, { hash, title: titleOf(info, withAgentTitles) }));
}

function whereListed(query: SessionQuery): Where {
  return whereTime(whereSession(new Where().and("s.listed = 1"), query), query, "s.updated");
}

const IS_HIDDEN = "s.headless AND NOT s.starred";

/** Sessions that have a prompt or a row, oldest first. */
export function listSessions(index: Index, query: SessionQuery = {}): Session[] {
  const where = whereListed(query);
  index.expectLookups(query.limit ?? Infinity);
  return sessionsWhere(index, query.hideHeadless ? where.and(`NOT (${IS_HIDDEN})`) : where, query.limit);
}

/** How many sessions pass the filter, and how many of those `hideHeadless` would leave out. */
export function countSessions(index: Index, filter: Filter = {}): { total: number; headless: number } {
  const where = whereListed(filter);
  return index.get(
    `SELECT count(*) total, coalesce(sum(${IS_HIDDEN}), 0) headless FROM sessions s WHERE ${where}`,
    ...where.values,
  )!;
}

export function sessionsById(index: Index, ids: Iterable<string>): Map<string, Session> {
  const wanted = [...ids];
  index.expectLookups(wanted.length);
  const sessions = sessionsWhere(index, whereSession(new Where(), { ids: wanted }));
  return new Map(sessions.map((session) => [session.id, session]));
}

export function getSession(index: Index, id: string): Session | undefined {
  return sessionsWhere(index, new Where().and("s.id = ?", id))[0];
}

/** The sessions that a word could mean: by id or hash, else by a part of the id, else by an old bookmark name. */
export function sessionsNamed(index: Index, word: string): Session[] {
  if (word === "") return [];
  const stems = [word.slice(0, HASH_LENGTH), word.slice(-HASH_LENGTH)];
  const prefix = [word, `${word}\u{10ffff}`];
  const attempts = [
    new Where().and("s.id = ?", word),
    new Where().and("s.stem IN (?, ?) AND s.hash = ?", ...stems, word),
    new Where().and(
      `s.id BETWEEN ? AND ? OR s.stem BETWEEN ? AND ? OR (s.stem = ? AND substr(s.id, -length(?)) = ?)`,
      ...[...prefix, ...prefix, stems[1], word, word],
    ),
    new Where().and("EXISTS (SELECT 1 FROM json_each(s.info, '$.bookmarks') WHERE value = ?)", word),
  ];
  for (const where of attempts) {
    const found = sessionsWhere(index, where);
    if (found.length > 0) return found;
  }
  return [];
}

/** The homes that sessions belong to. */
export function homesInUse(index: Index): { tool: string; home: string; sessions: number }[] {
  return index.all("SELECT tool, home, sum(listed) sessions FROM sessions GROUP BY tool, home");
}

/** Lines of transcripts and logs that were torn or too long. */
export function skippedLines(index: Index): number {
  return index.value<number>("SELECT sum(skipped) FROM files") ?? 0;
}
