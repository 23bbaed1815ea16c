import { type Session, sessionKey, type SessionName } from "../../core/session.ts";
import type { Index } from "../db/database.ts";
import { EVENT_TABLES, eventsOfFile, HASH_LENGTH, LIST } from "../db/schema.ts";
import { type Filter, Where, whereActive, whereSession } from "./where.ts";

export interface SessionQuery extends Filter {
  /** Leaves out scripted runs that have no star. */
  hideHeadless?: boolean;
  /** Also sessions that have neither a prompt nor a row. */
  withUnlisted?: boolean;
  /** Only those that a hook saw open and none saw end. */
  unfinished?: boolean;
  /** Only the newest this many. */
  limit?: number;
}

type Attempt = [condition: string, ...values: string[]];

/** Fewer characters may start an id by chance, so an old bookmark name comes before them. */
const LEAST_PREFIX_LENGTH = 4;
/** A worktree has few sessions, and a deleted project may have thousands. */
const SESSIONS_PER_DIR = 5;
const IS_SCRIPTED = "s.headless AND NOT s.starred";
const LAST_CHARACTER = "\u{10ffff}";

/** The rows of the sessions that meet a condition, newest first. Its last parameter is their number at most. */
function newest(where: Where): string {
  // Without the plus, SQLite would prepare the statement again once it knows the limit.
  return `(SELECT rowid chosen FROM sessions s WHERE ${where} ORDER BY updated DESC, key DESC LIMIT +?)
    CROSS JOIN sessions ON sessions.rowid = chosen`;
}

/** The sessions that meet a condition on `s`, oldest first, without their titles. */
export function sessionsWhere(index: Index, where: Where, limit: number = -1): Session[] {
  const rows = index.json<[string, Session][]>(
    `SELECT '[' || coalesce(group_concat('[' || json_quote(hash) || ',' || session || ']'), '') || ']'
     FROM ${newest(where)}`,
    ...where.values,
    limit,
  );
  return rows.reverse().map(([hash, session]) => Object.assign(session, { hash }));
}

function whereQueried(query: SessionQuery): Where {
  const where = whereActive(whereSession(new Where(), query), query);
  if (!query.withUnlisted) where.and("s.listed = 1");
  if (query.unfinished) where.and("s.session ->> 'unfinished'");
  return where;
}

/** Oldest first. */
export function listSessions(index: Index, query: SessionQuery = {}): Session[] {
  const where = whereQueried(query);
  return sessionsWhere(index, query.hideHeadless ? where.and(`NOT (${IS_SCRIPTED})`) : where, query.limit);
}

/** The latest hashes that start so, newest first, each with its session's title or an empty text. */
export function titledHashes(index: Index, start: string, limit: number, withAgentTitles: boolean): [string, string][] {
  const where = whereQueried({});
  if (start) where.and("s.hash BETWEEN ? AND ?", start, start + LAST_CHARACTER);
  const title = withAgentTitles ? "title" : "coalesce(title_without_agent, title)";
  return index.json(
    `SELECT json_group_array(json_array(hash, ${title})) FROM ${newest(where)}`,
    ...where.values,
    limit,
  );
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
  const attempts: Attempt[] = [["s.key = ? OR s.id = ?", word, word], ["s.hash = ?", word]];
  const byPart: Attempt = [
    "s.id BETWEEN ? AND ? OR s.stem BETWEEN ? AND ? OR (s.stem = ? AND substr(s.id, -length(?)) = ?)",
    ...[...prefix, ...prefix, word.slice(-HASH_LENGTH), word, word],
  ];
  const byBookmark: Attempt = ["EXISTS (SELECT 1 FROM json_each(s.session, '$.bookmarks') WHERE value = ?)", word];
  attempts.push(...word.length >= LEAST_PREFIX_LENGTH ? [byPart, byBookmark] : [byBookmark, byPart]);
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

/** Each directory and branch of the sessions whose repository nothing has recorded. */
export function placesWithoutRepository(index: Index): { dir: string; branch: string | null }[] {
  return index.all("SELECT DISTINCT dir, branch FROM sessions WHERE repository IS NULL AND dir LIKE '/%'");
}

/** The latest commits that the last sessions in exactly these directories made. */
export function commitsMadeIn(index: Index, dirs: string[], limit: number): { dir: string; commit: string }[] {
  if (dirs.length === 0) return [];
  return index.all<{ dir: string; commits: string }>(
    `SELECT s.dir, e.commits FROM (
       SELECT key, dir, row_number() OVER (PARTITION BY dir ORDER BY updated DESC) nth FROM sessions
       WHERE dir IN ${LIST} AND repository IS NULL
     ) s CROSS JOIN files f ON f.session = s.key ${eventsOfFile("commands")}
     WHERE nth <= ${SESSIONS_PER_DIR} AND e.commits IS NOT NULL AND NOT +e.duplicate
     ORDER BY e.time DESC LIMIT ?`,
    JSON.stringify(dirs),
    limit,
  ).map(({ dir, commits }) => ({ dir, commit: commits.split(" ").at(-1)! }));
}

/** The sessions that a hook saw in one of these worktrees, each with the identity of the repository that was there. */
export function identifiedIn(index: Index, worktrees: string[]): { key: string; identity: string }[] {
  return index.all(
    `SELECT key, repository identity FROM sessions WHERE repository GLOB '[0-9]*@[0-9]*' AND worktree IN ${LIST}`,
    JSON.stringify(worktrees),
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

/** A number that changes whenever the session is described anew. */
export function revisionOf(index: Index, key: string): number | undefined {
  return index.value("SELECT revision FROM sessions WHERE key = ?", key);
}
