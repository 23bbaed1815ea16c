import { comparablePath } from "../../core/paths.ts";
import type { Pattern } from "../../core/pattern.ts";
import { ownHost } from "../../core/session.ts";
import type { Index, SqlValue } from "../db/database.ts";
import { eventsOfFile, type EventTable, LIST } from "../db/schema.ts";

/** Narrows a query. All that is set must hold. */
export interface Filter {
  /** In or below any of these. */
  dirs?: string[];
  branch?: string;
  tool?: string;
  homes?: string[];
  /** The keys of the sessions. */
  keys?: string[];
  /** The sessions of these homes together with those that have these keys, or with `isInverted`, all others. */
  among?: { homes: string[]; keys: string[]; isInverted?: boolean };
  /** Only the sessions whose transcripts the user deleted, which are otherwise left out. */
  removed?: boolean;
  starred?: boolean;
  /** The machine on which the session began. */
  host?: string;
  tag?: string;
  /** A session must have been active in the range. Messages and commands go by their own time. */
  since?: number;
  until?: number;
}

/** A condition that grows by AND, with its values. */
export class Where {
  readonly values: SqlValue[] = [];
  readonly #terms: string[] = [];

  and(term: string, ...values: SqlValue[]): this {
    this.#terms.push(`(${term})`);
    this.values.push(...values);
    return this;
  }

  toString(): string {
    return this.#terms.join(" AND ") || "1";
  }
}

/** True for an event `e` that is its session's own. The plus keeps SQLite from choosing an index for this test. */
export function isOwn(table?: EventTable): string {
  return `+e.duplicate = 0${table === "commands" ? " AND e.repeats IS NULL AND e.status <> 'refused'" : ""}`;
}

/** Adds the filter's conditions on the session `s`. `dirColumns` may each satisfy `dirs`. */
export function whereSession(where: Where, filter: Filter, dirColumns: string[] = ["s.dir"]): Where {
  where.and(filter.removed ? "s.hidden = 'removed'" : "+s.hidden IS NULL");
  if (filter.dirs) {
    const prefixes = JSON.stringify(
      filter.dirs.flatMap((dir) => [dir, comparablePath(dir)]).map((dir) => dir.replace(/\/?$/, "/")),
    );
    const within = dirColumns.map((column) => `substr(${column} || '/', 1, length(value)) = value`).join(" OR ");
    where.and(`EXISTS (SELECT 1 FROM json_each(?) WHERE ${within})`, prefixes);
  }
  if (filter.branch !== undefined) where.and("s.branch = ?", filter.branch);
  if (filter.tool) where.and("s.tool = ?", filter.tool);
  if (filter.homes) where.and(`s.home IN ${LIST}`, JSON.stringify(filter.homes));
  if (filter.keys) where.and(`s.key IN ${LIST}`, JSON.stringify(filter.keys));
  if (filter.among) {
    const { homes, keys, isInverted } = filter.among;
    const isAmong = `coalesce(s.home IN ${LIST} OR s.key IN ${LIST}, 0)`;
    where.and(`${isAmong} = ?`, JSON.stringify(homes), JSON.stringify(keys), isInverted ? 0 : 1);
  }
  if (filter.host !== undefined) {
    where.and("coalesce(s.session ->> 'host', ?) = ? COLLATE NOCASE", ownHost(), filter.host);
  }
  if (filter.starred) where.and("s.starred");
  if (filter.tag !== undefined) where.and("EXISTS (SELECT 1 FROM json_each(s.tags) WHERE value = ?)", filter.tag);
  return where;
}

export function whereTime(where: Where, { since, until }: Filter, column: string): Where {
  if (since !== undefined) where.and(`${column} >= ?`, since);
  if (until !== undefined) where.and(`${column} <= ?`, until);
  return where;
}

/** Adds the condition that the session `s` was active at some time in the filter's range. */
export function whereActive(where: Where, { since = 0, until }: Filter): Where {
  if (since) where.and("s.updated >= ?", since);
  if (until === undefined) return where;
  const tables = ["prompts", "replies", "commands"] as const;
  const hasEvent = tables.map((table) =>
    `EXISTS (SELECT 1 FROM files f ${
      eventsOfFile(table)
    } WHERE f.session = s.key AND ${isOwn()} AND e.time BETWEEN ? AND ?)`
  );
  return where.and(
    `s.updated <= ? OR (s.session ->> 'started' <= ? AND (${hasEvent.join(" OR ")}))`,
    ...[until, until, ...tables.flatMap(() => [since, until])],
  );
}

const REGEX_BATCH_ROWS = 2000;
/** From the most common in English text to the least. */
const LETTERS = " etaoinsrlhdcu.mpfg,-ywb/vkxjqz";
/** SQLite limits the length of a pattern and the depth of a condition. Further words are tested in a slower way. */
const LIKE_LENGTH = 10_000;
const LIKE_WORDS = 8;

/** Adds the condition that the text of the event `e` matches. */
export function whereText(where: Where, index: Index, table: EventTable, pattern: Pattern): Where {
  if (!pattern.words) {
    return where.and(`e.id IN ${LIST}`, JSON.stringify(matchingIds(index, table, pattern)));
  }
  return whereHolds(where, "e.searched", pattern.words);
}

/** Adds the condition that a column holds all of the folded words, however many they are. */
export function whereHolds(where: Where, column: string, words: string[]): Where {
  const quick = words.filter((word) => word.length <= LIKE_LENGTH).slice(0, LIKE_WORDS);
  for (const part of new Set(quick.flatMap((word) => [fromRarestLetter(word), word]))) {
    const escaped = part.replace(/[\\%_]/g, "\\$&");
    // SQLite checks an escape character anew for every row.
    where.and(`${column} LIKE ?${escaped === part ? "" : " ESCAPE '\\'"}`, `%${escaped}%`);
  }
  const others = words.filter((word) => !quick.includes(word));
  if (others.length === 0) return where;
  return where.and(
    `NOT EXISTS (SELECT 1 FROM json_each(?) WHERE NOT instr(lower(${column}), value))`,
    JSON.stringify(others),
  );
}

/** LIKE is quick to find its first character and slow to compare from there, so a rare one is tried first. */
function fromRarestLetter(word: string): string {
  const rarity = (at: number): number => word[at] > "~" ? -1 : (LETTERS.indexOf(word[at]) + 1 || LETTERS.length);
  let rarest = 0;
  for (let at = 1; at < word.length - 2; at++) if (rarity(at) > rarity(rarest)) rarest = at;
  return word.slice(rarest);
}

function matchingIds(index: Index, table: EventTable, pattern: Pattern): number[] {
  const matching: number[] = [];
  for (let after = -1;;) {
    const [ids, texts] = index.json<[number[], string[]]>(
      `SELECT json_array(json_group_array(id), json_group_array(text))
       FROM (SELECT id, text FROM ${table} WHERE id > ? ORDER BY id LIMIT ${REGEX_BATCH_ROWS})`,
      after,
    );
    if (ids.length === 0) return matching;
    const matches = pattern.test(texts);
    matching.push(...ids.filter((_, at) => matches[at]));
    after = ids.at(-1)!;
  }
}
