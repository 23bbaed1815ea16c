// The picker's search. It runs at each keystroke, so it scans each text once and describes only the sessions shown.
// A set of the typed words is a number, with one bit for each.
import { literalPattern } from "../../core/pattern.ts";
import { type Session, sessionKey, type SessionName } from "../../core/session.ts";
import type { Index, SqlValue } from "../db/database.ts";
import { eventsOfFile, IDS_PER_FILE } from "../db/schema.ts";
import { SAID } from "./messages.ts";
import { listSessions } from "./sessions.ts";
import { type Filter, Where, whereSession, whereText } from "./where.ts";

/** As many as there are bits in a set. */
export const MOST_WORDS: number = 30;

export interface Ranking extends Filter {
  /** Folded. Each must be in what describes the session, or in one message together with the others that are not. */
  words: string[];
  /** The hashes that rank as starred, in place of those that are. */
  stars?: string[];
  limit?: number;
}

interface Sql {
  text: string;
  values: SqlValue[];
}

/** Shorter words would match hashes by chance. */
const LEAST_HASH_LENGTH = 4;
const FIRST_LETTERS = 4;
const BEST_FIRST = "ORDER BY rank, lacked > 0, updated DESC, key DESC";

/** The set of the words whose condition holds. */
function setOf(conditions: Where[]): Sql {
  const bits = conditions.map((condition, bit) => `((${condition}) << ${bit})`);
  return { text: `(${bits.join(" | ") || 0})`, values: conditions.flatMap(({ values }) => values) };
}

/** The words that the description, agent and hash of the session `s` lack. */
function lackedWords(words: string[]): Sql {
  return setOf(words.map((word) => {
    const lacks = new Where().and("NOT instr(s.about, ?) AND s.tool <> ?", word, word);
    return word.length < LEAST_HASH_LENGTH
      ? lacks
      : lacks.and("instr(s.hash, ?) <> 1 AND instr(s.id, ?) <> 1", word, word);
  }));
}

/** The words that only the session's conversation can supply. */
export function wordsToFind(index: Index, session: SessionName, words: string[]): string[] {
  const { text, values } = lackedWords(words);
  const lacked = index.value<number>(`SELECT ${text} FROM sessions s WHERE key = ?`, ...values, sessionKey(session)) ??
    0;
  return words.filter((_, bit) => lacked >> bit & 1);
}

/** For each file, the distinct sets of words in its messages that hold all of `required`. */
function saidWords(index: Index, words: string[], required: number, inAllFiles: boolean): Sql {
  const isRequired = (_: string, bit: number): boolean => (required >> bit & 1) === 1;
  const selects = SAID.map(({ table, isSaid }) => {
    const holding = (some: string[]): Where => whereText(new Where(), index, table, literalPattern(some));
    const held = setOf(words.map((word, bit) => holding(isRequired(word, bit) ? [] : [word])));
    const where = holding(words.filter(isRequired)).and(isSaid);
    const from = inAllFiles
      ? `${table} e`
      : `candidates c CROSS JOIN files f ON f.session = c.key AND c.lacked ${eventsOfFile(table)}`;
    return {
      text: `SELECT DISTINCT e.id / ${IDS_PER_FILE} file, ${held.text} held FROM ${from} WHERE ${where}`,
      values: [...held.values, ...where.values],
    };
  });
  return { text: selects.map(({ text }) => text).join(" UNION ALL "), values: selects.flatMap(({ values }) => values) };
}

/** The best matches among the `among` sessions that would rank highest, or among all. */
function bestKeys(index: Index, query: Ranking, among: number = -1): string[] {
  const { words, stars, limit = -1 } = query;
  const lacked = lackedWords(words);
  const where = whereSession(new Where().and("+s.listed = 1"), query);
  const starred = stars ? "s.hash IN (SELECT value FROM json_each(?))" : "s.starred";
  const candidates = `WITH candidates AS MATERIALIZED (
    SELECT key, updated, iif(${starred}, 0, 1 + s.headless) rank, ${lacked.text} lacked FROM sessions s WHERE ${where}
    ${among < 0 ? "" : `${BEST_FIRST} LIMIT ${among}`})`;
  const values = [...stars ? [JSON.stringify(stars)] : [], ...lacked.values, ...where.values];

  // A word that every session still lacks lets the scan drop most messages at its first test.
  const required = words.length < 2 ? words.length : index.json<number[]>(
    `${candidates} SELECT json_group_array(DISTINCT lacked) FROM candidates WHERE lacked`,
    ...values,
  ).reduce((common, set) => common & set, -1);
  const said = saidWords(index, words, required, among < 0);
  return index.json(
    `${candidates} SELECT json_group_array(key) FROM (
       SELECT key FROM candidates WHERE NOT lacked OR key IN (
         SELECT c.key FROM (${said.text}) said CROSS JOIN files f ON f.id = file JOIN candidates c ON c.key = f.session
         WHERE c.lacked & held = c.lacked)
       ${BEST_FIRST} LIMIT ?)`,
    ...values,
    ...said.values,
    limit,
  );
}

/**
 * Starred sessions, interactive ones, then scripted runs. In each, a match by description leads, and then the newest.
 */
export function rankedSessions(index: Index, query: Ranking): Session[] {
  const { limit } = query;
  // The first letters of any word are common enough to fill the list from the top, which spares the full scan.
  const likely = limit && query.words.every((word) => word.length <= FIRST_LETTERS)
    ? bestKeys(index, query, Math.ceil(limit * 1.5))
    : [];
  const keys = likely.length === limit ? likely : bestKeys(index, query);
  const sessions = new Map(
    listSessions(index, { keys, withUnlisted: true }).map((session) => [sessionKey(session), session]),
  );
  return keys.map((key) => sessions.get(key)!);
}
