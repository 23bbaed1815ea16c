import type { Actor, CommandStatus } from "../../agents/events.ts";
import type { Pattern } from "../../core/pattern.ts";
import type { Index, SqlValue } from "../db/database.ts";
import { eventsOfFile, FILE_OF_EVENT, IDS_PER_FILE, LIST } from "../db/schema.ts";
import { type Filter, isOwn, Where, whereSession, whereText, whereTime } from "./where.ts";

/** A command from a transcript, or as a hook reported it if no transcript has it. */
export interface CommandRecord {
  /** The id of its step, if it is from a transcript. */
  id: number;
  /** Not 0 if the user took its turn back. */
  undone: number;
  /** The key of its session. */
  key: string;
  /** The agent's id for the call; may be empty. */
  call: string;
  time: number;
  command: string;
  cwd: string | null;
  by: Actor;
  background: number;
  /** `running` means only that no end was recorded. */
  status: CommandStatus;
  exitCode: number | null;
  /** The file that receives a job's output. */
  output: string | null;
  notPosix: number;
  /** Its error lines, and if it failed, the end of what it printed. */
  errors: string | null;
  /** 0 if the command has nothing to mask. */
  hasSecret: number;
}

export interface CommandQuery extends Filter {
  pattern?: Pattern;
  /** Only background jobs. */
  jobs?: boolean;
  outcome?: "ok" | "failed";
  /** For each text, whether to leave the command out. */
  hides?: (texts: string[]) => boolean[];
  /** Only the newest run of each text. */
  unique?: boolean;
  /** Only the newest this many. */
  limit?: number;
}

const COMMANDS_OF_LATEST_SESSIONS = `(
  SELECT e.* FROM (SELECT key FROM sessions WHERE listed = 1 ORDER BY updated DESC LIMIT 16) s
  CROSS JOIN files f ON f.session = s.key ${eventsOfFile("commands")})`;
const HIDDEN_SESSIONS = "SELECT key FROM sessions WHERE hidden IS NOT NULL";
const SESSION_OF_COMMAND = "coalesce(e.reported_for, f.session)";

function fromWhere(index: Index, query: CommandQuery, commands: string = "commands"): { sql: string; where: Where } {
  const where = new Where();
  if (query.pattern) whereText(where, index, "commands", query.pattern);
  whereTime(where.and(isOwn("commands")), query, "e.time");
  if (query.jobs) where.and("e.background");
  if (query.outcome) where.and(query.outcome === "ok" ? "e.status = 'completed'" : "e.status IN ('failed', 'killed')");
  if (query.keys) {
    // Spares the scan of all other sessions' commands.
    const keys = JSON.stringify(query.keys);
    where.and(
      `e.id IN (SELECT id FROM commands WHERE reported_for IN ${LIST} UNION ALL
         SELECT e.id FROM files f ${eventsOfFile("commands")}
         WHERE f.session IN ${LIST})`,
      keys,
      keys,
    );
  }
  const ofSession = whereSession(new Where(), query, ["s.dir", "e.cwd"]);
  if (String(ofSession) !== String(whereSession(new Where(), {}))) {
    where.and(String(ofSession), ...ofSession.values);
    return {
      sql: `FROM ${commands} e ${FILE_OF_EVENT} CROSS JOIN sessions s ON s.key = ${SESSION_OF_COMMAND} WHERE ${where}`,
      where,
    };
  }
  // Looking up each command's session would double the time, and few sessions are hidden.
  if (index.value(HIDDEN_SESSIONS)) {
    where.and(`e.id / ${IDS_PER_FILE} NOT IN (SELECT id FROM files WHERE session IN (${HIDDEN_SESSIONS}))`)
      .and(`e.reported_for IS NULL OR e.reported_for NOT IN (${HIDDEN_SESSIONS})`);
  }
  return { sql: `FROM ${commands} e WHERE ${where}`, where };
}

const NEWEST_FIRST = "ORDER BY e.time DESC, e.id DESC";

/** The ids of all that the query finds without its limit, newest first. */
function siftedIds(index: Index, query: CommandQuery): number[] {
  const { sql, where } = fromWhere(index, query);
  const [ids, texts] = index.json<[number[], string[]]>(
    `SELECT json_array(json_group_array(id), json_group_array(text)) FROM (SELECT e.id, e.text ${sql} ${NEWEST_FIRST})`,
    ...where.values,
  );
  const hidden = query.hides?.(texts);
  const seen = new Set<string>();
  return ids.filter((_, at) => !hidden?.[at] && (!query.unique || (!seen.has(texts[at]) && seen.add(texts[at]))));
}

/**
 * A time before which no match can be among the newest `limit`. It is found in the latest sessions, if those have that
 * many matches.
 */
function newEnough(index: Index, query: CommandQuery, limit: number): number {
  if (query.keys || !query.pattern?.words) return -Infinity;
  const { sql, where } = fromWhere(index, query, COMMANDS_OF_LATEST_SESSIONS);
  return index.value(`SELECT e.time ${sql} ${NEWEST_FIRST} LIMIT 1 OFFSET ?`, ...where.values, limit - 1) ?? -Infinity;
}

function recordsOf(index: Index, chosen: string, ...values: SqlValue[]): CommandRecord[] {
  return index.json<CommandRecord[]>(
    `SELECT json_group_array(json_object('id', e.id, 'undone', e.undone, 'key', ${SESSION_OF_COMMAND},
       'call', e.call, 'time', e.time,
       'command', e.text, 'cwd', e.cwd, 'by', e.actor, 'background', e.background, 'status', e.status,
       'exitCode', e.exit_code, 'output', e.output, 'notPosix', e.not_posix, 'errors', e.errors,
       'hasSecret', e.has_secret))
     FROM (${chosen}) chosen CROSS JOIN commands e ON e.id = chosen.id ${FILE_OF_EVENT}`,
    ...values,
  ).reverse();
}

/** The commands within the limit, oldest first, and how many there are without it. */
export function findCommands(index: Index, query: CommandQuery): { records: CommandRecord[]; total: number } {
  if (query.hides || query.unique) {
    const ids = siftedIds(index, query);
    const chosen = JSON.stringify(ids.slice(0, query.limit));
    return { records: recordsOf(index, "SELECT value id FROM json_each(?)", chosen), total: ids.length };
  }
  const { sql, where } = fromWhere(index, query);
  if (query.pattern && query.limit !== undefined) {
    // One scan counts the matches and collects those that may be shown.
    const { total, found } = index.get<{ total: number; found: string }>(
      `SELECT count(*) total, json_group_array(json_array(e.id, e.time)) FILTER (WHERE e.time >= ?) found ${sql}`,
      newEnough(index, query, query.limit),
      ...where.values,
    )!;
    const chosen =
      `SELECT id FROM (SELECT value ->> 0 id, value ->> 1 time FROM json_each(?)) e ${NEWEST_FIRST} LIMIT ?`;
    return { records: recordsOf(index, chosen, found, query.limit), total };
  }
  const records = recordsOf(index, `SELECT e.id ${sql} ${NEWEST_FIRST} LIMIT ?`, ...where.values, query.limit ?? -1);
  const isCut = records.length === query.limit;
  return { records, total: isCut ? index.value<number>(`SELECT count(*) ${sql}`, ...where.values)! : records.length };
}
