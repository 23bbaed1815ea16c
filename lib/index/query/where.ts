import type { Pattern } from "../../core/pattern.ts";
import type { Index, SqlValue } from "../db/database.ts";
import { type EventTable, IDS_PER_FILE } from "../db/schema.ts";

/** Narrows a query. All that is set must hold. */
export interface Filter {
  /** In or below any of these. */
  dirs?: string[];
  branch?: string;
  tool?: string;
  homes?: string[];
  ids?: string[];
  starred?: boolean;
  /** For sessions the time of the last message, for messages and commands their own. */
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

/** Joins the file `f` of the event `e`. */
export const FILE_OF_EVENT: string = `CROSS JOIN files f ON f.id = e.id / ${IDS_PER_FILE}`;
/** Joins the events `e` of the file `f`. */
export function eventsOfFile(table: EventTable): string {
  return `CROSS JOIN ${table} e ON e.id BETWEEN f.id * ${IDS_PER_FILE} AND (f.id + 1) * ${IDS_PER_FILE} - 1`;
}
/** True for an event `e` that is its session's own and still stands. As a sum, it lures SQLite onto no index. */
export const IS_OWN: string = "e.copied + e.abandoned = 0";

/** Adds the filter's conditions on the session `s`. `dirColumns` may each satisfy `dirs`. */
export function whereSession(where: Where, filter: Filter, dirColumns: string[] = ["s.dir"]): Where {
  if (filter.dirs) {
    const prefixes = JSON.stringify(filter.dirs.map((dir) => dir.endsWith("/") ? dir : `${dir}/`));
    const within = dirColumns.map((column) => `substr(${column} || '/', 1, length(value)) = value`).join(" OR ");
    where.and(`EXISTS (SELECT 1 FROM json_each(?) WHERE ${within})`, prefixes);
  }
  if (filter.branch !== undefined) where.and("s.branch = ?", filter.branch);
  if (filter.tool) where.and("s.tool = ?", filter.tool);
  if (filter.homes) where.and("s.home IN (SELECT value FROM json_each(?))", JSON.stringify(filter.homes));
  if (filter.ids) where.and("s.id IN (SELECT value FROM json_each(?))", JSON.stringify(filter.ids));
  if (filter.starred) where.and("s.starred");
  return where;
}

export function whereTime(where: Where, { since, until }: Filter, column: string): Where {
  if (since !== undefined) where.and(`${column} >= ?`, since);
  if (until !== undefined) where.and(`${column} <= ?`, until);
  return where;
}

const REGEX_BATCH_ROWS = 2000;
/** From the most common in English text to the least. */
const LETTERS = " etaoinsrlhdcu.mpfg,-ywb/vkxjqz";
/** SQLite refuses longer LIKE patterns. */
const LIKE_LENGTH = 10_000;

/** Adds the condition that the text of the event `e` matches. */
export function whereText(where: Where, index: Index, table: EventTable, pattern: Pattern): Where {
  if (!pattern.words) {
    return where.and("e.id IN (SELECT value FROM json_each(?))", JSON.stringify(matchingIds(index, table, pattern)));
  }
  for (const word of pattern.words) {
    if (word.length > LIKE_LENGTH) where.and("instr(lower(e.searched), ?)", word);
    else {
      for (const part of new Set([fromRarestLetter(word), word])) {
        const escaped = part.replace(/[\\%_]/g, "\\$&");
        // SQLite checks an escape character anew for every row.
        where.and(`e.searched LIKE ?${escaped === part ? "" : " ESCAPE '\\'"}`, `%${escaped}%`);
      }
    }
  }
  return where;
}

/** LIKE races to each occurrence of its first character and crawls from there, so a rare one is tried first. */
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
