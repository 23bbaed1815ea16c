// The picker's search. It runs at each keystroke, so it reads little of each session and scans each text once.
import { literalPattern } from "../pattern.ts";
import { clip, fold } from "../text.ts";
import type { Index } from "./database.ts";
import { type Filter, Where, whereSession, whereText } from "./filter.ts";
import { SAID } from "./messages.ts";
import { IDS_PER_FILE } from "./schema.ts";
import { type Session, sessionsById } from "./sessions.ts";

export interface Ranking extends Filter {
  /** Folded. Each must be in the session's labels, or in one message together with the others that are not. */
  words: string[];
  /** The hashes that rank as starred, in place of those that are. */
  stars?: string[];
  limit?: number;
}

const TEXT_LABELS = ["note", "name", "modelSummary", "agentTitle", "firstPrompt", "detail", "branch"] as const;
/** Shorter words would match hashes by chance. */
const LEAST_HASH_LENGTH = 4;

/** Titles, branch and project. `rtrim` leaves what is before the directory's last name. */
const LABELS = `json_array(json_extract(s.info, ${[...TEXT_LABELS, "bookmarks"].map((name) => `'$.${name}'`)}),
  substr(s.dir, length(rtrim(s.dir, replace(s.dir, '/', ''))) + 1))`;
/** LIKE can rule a word out only in ASCII without JSON's escapes. */
const IS_BEYOND_LIKE = `instr(s.info, '\\') OR length(s.info) < length(CAST(s.info AS BLOB))`;

type Candidate = [id: string, hash: string, tool: string, rank: number, labels: unknown[] | null];

/** Starred sessions, interactive ones, then scripted runs. In each, a match by labels leads, and then the newest. */
export function rankedSessions(index: Index, query: Ranking): Session[] {
  const { words, limit } = query;
  const candidates = candidatesOf(index, query, words.length > 0 ? undefined : limit);
  const lacking = candidates.map((candidate) => wordsLacking(candidate, words));
  const required = words.filter((word) => lacking.every((lacked) => lacked.length === 0 || lacked.includes(word)));
  let said: Map<string, string[][]> | undefined;
  const ids: string[] = [];
  for (const rank of [0, 1, 2]) {
    for (const byLabels of [true, false]) {
      for (const [at, [id, , , ownRank]] of candidates.entries()) {
        if (ownRank !== rank || byLabels !== (lacking[at].length === 0) || ids.length === limit) continue;
        const matches = byLabels || (said ??= wordsSaid(index, words, required)).get(id)
          ?.some((together) => lacking[at].every((word) => together.includes(word)));
        if (matches) ids.push(id);
      }
    }
  }
  const sessions = sessionsById(index, ids);
  return ids.map((id) => sessions.get(id)!);
}

/** The words that are not in the session's labels, so that only its conversation can have them. */
export function wordsToFind(index: Index, session: string, words: string[]): string[] {
  const [candidate] = words.length > 0 ? candidatesOf(index, { ids: [session], words }) : [];
  return candidate ? wordsLacking(candidate, words) : words;
}

function candidatesOf(index: Index, query: Ranking, limit: number = -1): Candidate[] {
  const { words, stars } = query;
  const where = whereSession(new Where().and("s.listed = 1"), query);
  // Cutting a word, or a wildcard in it, only lets more sessions through.
  const mayHold = words.length > 0 ? `${words.map(() => "s.info LIKE ?").join(" OR ")} OR ${IS_BEYOND_LIKE}` : "0";
  const starred = stars ? "s.hash IN (SELECT value FROM json_each(?))" : "s.starred";
  return index.json(
    `SELECT json_group_array(json_array(id, hash, tool, rank, json(labels))) FROM (
       SELECT id, hash, tool, iif(${starred}, 0, 1 + s.headless) rank, iif(${mayHold}, ${LABELS}, NULL) labels
       FROM sessions s NOT INDEXED WHERE ${where} ORDER BY rank, updated DESC, id DESC LIMIT ?)`,
    ...stars ? [JSON.stringify(stars)] : [],
    ...words.map((word) => `%${clip(word, 100)}%`),
    ...where.values,
    limit,
  );
}

function wordsLacking([id, hash, tool, , labels]: Candidate, words: string[]): string[] {
  const text = labels ? fold(labels.flat(2).join("\n")) : "";
  const isName = (word: string): boolean =>
    word === tool || (word.length >= LEAST_HASH_LENGTH && (hash.startsWith(word) || id.startsWith(word)));
  return words.filter((word) => !text.includes(word) && !isName(word));
}

/** For each session, the sets of words that its messages hold, among those that hold all of `required`. */
function wordsSaid(index: Index, words: string[], required: string[]): Map<string, string[][]> {
  const optional = words.filter((word) => !required.includes(word));
  const said = new Map<string, string[][]>();
  for (const { table, isSaid } of SAID) {
    const holding = (some: string[]): Where => whereText(new Where(), index, table, literalPattern(some));
    const flags = optional.map((word) => holding([word]));
    const where = holding(required).and(isSaid);
    const found = index.json<[string, string][]>(
      `SELECT json_group_array(json_array(f.session, flags)) FROM (
         SELECT DISTINCT e.id / ${IDS_PER_FILE} file, ''${flags.map((flag) => ` || (${flag} > 0)`).join("")} flags
         FROM ${table} e WHERE ${where}
       ) CROSS JOIN files f ON f.id = file`,
      ...flags.flatMap((flag) => flag.values),
      ...where.values,
    );
    for (const [id, held] of found) {
      said.set(id, [...said.get(id) ?? [], [...required, ...optional.filter((_, at) => held[at] === "1")]]);
    }
  }
  return said;
}
