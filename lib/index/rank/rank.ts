// Ranked search, from a query to sessions with their passages. docs/search.md says what users can expect of it.
import { noteStep } from "../../core/debug.ts";
import { type Session, sessionKey } from "../../core/session.ts";
import type { Index } from "../db/database.ts";
import { listSessions } from "../query/sessions.ts";
import { type Correction, correctionsIn, passagesOf } from "./evidence.ts";
import type { Passage } from "./excerpts.ts";
import { LEAST_SHARE, Search, type Wish } from "./search.ts";

export interface RankQuery extends Wish {
  limit: number;
  /** How many passages to return for each session. The default is one. */
  passages?: number;
  /** Also count the matches in the sessions that `among` excludes, up to this number. */
  countsOthers?: number;
}

export interface Match {
  session: Session;
  /** Comparable only among the matches of one query. */
  score: number;
  /** The best first. */
  passages: Passage[];
  /** How many of its passages have a word of the query. */
  hits: number;
}

export interface Ranked {
  /** The best first. */
  matches: Match[];
  /** The folded words to highlight. */
  words: string[];
  /** The words that were taken for typos. It is empty unless passages were asked for. */
  corrections: Correction[];
  /** The words that no session has in any form. */
  unknown?: string[];
  /** See `countsOthers`. */
  others?: number;
}

/** Some hits turn out to be gone or inside a secret, so this many extra sessions are ranked. */
const SPARE_SESSIONS = 5;

export function rank(
  words: Index,
  index: Index,
  request: RankQuery,
  hides?: (commands: string[]) => boolean[],
): Ranked {
  const { limit, passages: wanted = 1 } = request;
  const search = new Search(words, index, request, hides);
  const contenders = search.related(request, limit + SPARE_SESSIONS);
  const found = listSessions(index, { keys: contenders.map(({ key }) => key), withUnlisted: true });
  const sessions = new Map(found.map((session) => [sessionKey(session), session]));
  noteStep("ordering the sessions");

  const shown: (Match & { owner: number })[] = [];
  for (const contender of contenders) {
    if (shown.length === limit) break;
    const { owner, key, score, standIn } = contender;
    const passages = wanted > 0 ? passagesOf(index, search, contender, wanted) : [];
    if (!passages) continue;
    const hits = Math.max(search.match.hits[owner], passages.length);
    shown.push({ owner, session: standIn ?? sessions.get(key)!, score, passages, hits });
  }
  const seen = shown.flatMap(({ passages }) => passages.flatMap(({ words }) => words));
  noteStep("reading the passages");
  return {
    matches: shown,
    words: [...new Set([...search.query.phrases, ...wanted > 0 ? seen : search.match.worthOfWords.keys()])],
    corrections: wanted > 0 ? correctionsIn(index, search.match, shown.map(({ owner }) => owner)) : [],
    unknown: search.unknownWords,
    others: countOthers(index, search, request, shown[0]?.score ?? 0),
  };
}

function countOthers(index: Index, search: Search, request: RankQuery, bestScore: number): number {
  const { among, countsOthers } = request;
  if (!among || !countsOthers) return 0;
  const outside = { ...request, among: { ...among, isInverted: true }, standInPasses: undefined };
  return search.related(outside, countsOthers)
    .filter((other) => other.score >= LEAST_SHARE * bestScore && passagesOf(index, search, other, 1)).length;
}
