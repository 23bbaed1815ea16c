import { type Session, sessionKey, type SessionName } from "../../core/session.ts";
import type { Index } from "../db/database.ts";
import { EVENT_TABLES, eventsOfFile, HASH_LENGTH, LIST } from "../db/schema.ts";
import { type Filter, Where, whereActive, whereSession } from "./where.ts";

export interface SessionQuery extends Filter {
  /** Leaves out scripted runs that have no star. */
  hideHeadless?: boolean;
  /** Also sessions that have neither a prompt nor a row. */
  withUnlisted?: boolean;
  /** Only those whose hash starts so. */
  hashStart?: string;
  /** Only those that a hook saw open and none saw end. */
  unfinished?: boolean;
  /** Only the newest this many. */
  limit?: number;
}

/** Fewer characters would name a session by chance, as the word `e2e` would. */
const LEAST_PREFIX_LENGTH = 4;
const IS_SCRIPTED = "s.headless AND NOT s.starred";
const LAST_CHARACTER = "\u{10ffff}";

/** The sessions that meet a condition on `s`, oldest first, without their titles. */
export function sessionsWhere(index: Index, where: Where, limit: number = -1): Session[] {
  const rows = index.json<[string, Session][]>(
    `SELECT '[' || coalesce(group_concat('[' || json_quote(hash) || ',' || session || ']'), '') || ']'
     FROM (SELECT rowid chosen FROM sessions s WHERE ${where} ORDER BY updated DESC, key DESC LIMIT ?)
     CROSS JOIN sessions ON sessions.rowid = chosen`,
    ...where.values,
    limit,
  );
  return rows.reverse().map(([hash, session]) => Object.assign(session, { hash }));
}

function whereQueried(query: SessionQuery): Where {
  const where = whereActive(whereSession(new Where(), query), query);
  if (!query.withUnlisted) where.and("s.listed = 1");
  if (query.unfinished) where.and("s.session ->> 'unfinished'");
  return query.hashStart
    ? where.and("s.hash BETWEEN ? AND ?", query.hashStart, query.hashStart + LAST_CHARACTER)
    : where;
}

/** Oldest first. */
export function listSessions(index: Index, query: SessionQuery = {}): Session[] {
  const where = whereQueried(query);
  index.expectLookups(query.limit ?? query.keys?.length ?? Infinity);
  return sessionsWhere(index, query.hideHeadless ? where.and(`NOT (${IS_SCRIPTED})`) : where, query.limit);
}

/** How many sessions pass the filter, and how many of those `hideHeadless` would leave out. */
export function countSessions(index: Index, filter: Filter = {}): { total: number; headless: number } {
  const where = whereQueried(filter);
  return index.get(
    `SELECT count(*) total, coalesce(sum(${IS_SCRIPTED}), 0) headless FROM sessions s WHERE ${where}`,
    ...where.values,
  )!;
}

/** The sessions that have one of these ids, of whichever agent. */
export function sessionsWithIds(index: Index, ids: string[]): Session[] {
  return sessionsWhere(index, whereSession(new Where(), {}).and(`s.id IN ${LIST}`, JSON.stringify(ids)));
}

/** The sessions that a word could mean: by key, id or hash, else by a part of the id, else by an old bookmark name. */
export function sessionsNamed(index: Index, word: string, removed: boolean): Session[] {
  const prefix = [word, word + LAST_CHARACTER];
  const attempts: [string, ...string[]][] = [["s.key = ? OR s.id = ?", word, word], ["s.hash = ?", word]];
  if (word.length >= LEAST_PREFIX_LENGTH) {
    const byPart = "s.id BETWEEN ? AND ? OR s.stem BETWEEN ? AND ? OR (s.stem = ? AND substr(s.id, -length(?)) = ?)";
    attempts.push([byPart, ...prefix, ...prefix, word.slice(-HASH_LENGTH), word, word]);
  }
  attempts.push(["EXISTS (SELECT 1 FROM json_each(s.session, '$.bookmarks') WHERE value = ?)", word]);
  for (const attempt of word ? attempts : []) {
    const found = sessionsWhere(index, whereSession(new Where().and(...attempt), { removed }));
    if (found.length > 0) return found;
  }
  return [];
}

/** The homes that sessions belong to. */
export function homesInUse(index: Index): { tool: string; home: string; sessions: number }[] {
  return index.all("SELECT tool, home, sum(listed) sessions FROM sessions WHERE hidden IS NULL GROUP BY tool, home");
}

export function sessionDirs(index: Index): string[] {
  return index.column("SELECT DISTINCT dir FROM sessions WHERE dir LIKE '%/%' AND hidden IS NULL");
}

/** The tops of the worktrees in which sessions of a repository with these names ran. */
export function worktreesInUse(index: Index, names: string[]): string[] {
  return index.column(
    `SELECT DISTINCT worktree FROM sessions WHERE repository IN ${LIST} AND worktree IS NOT NULL`,
    JSON.stringify(names),
  );
}

export function tagsInUse(index: Index): string[] {
  return index.column("SELECT DISTINCT tag.value FROM sessions, json_each(tags) tag WHERE hidden IS NULL ORDER BY 1");
}

/** Each exact text of the agent's home variable that a row records, the latest last. */
export function homeVariableTexts(index: Index, tool: string): string[] {
  return index.column(
    `SELECT line ->> 'config_dir' FROM rows WHERE tool = ? AND instr(line, '"config_dir"') ORDER BY rowid`,
    tool,
  );
}

/** The paths of the transcripts that the agent has of a session, by their role. */
export function transcriptsOf(index: Index, session: SessionName, role: "main" | "subagent"): string[] {
  return index.column(
    "SELECT path FROM files WHERE session = ? AND role = ? AND NOT kept ORDER BY path",
    sessionKey(session),
    role,
  );
}

/** The fingerprints of the records that are the session's own. */
export function recordFingerprints(index: Index, session: SessionName): number[] {
  return EVENT_TABLES.flatMap((table) =>
    index.column<number>(
      `SELECT fingerprint FROM files f ${eventsOfFile(table)} WHERE f.session = ? AND NOT duplicate`,
      sessionKey(session),
    )
  );
}
