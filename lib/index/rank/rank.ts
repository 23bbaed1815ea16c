// Ranked search, from a query to sessions with their passages. docs/search.md says what users can expect of it.
import { noteStep } from "../../core/debug.ts";
import { type Session, sessionKey } from "../../core/session.ts";
import { parseQuery, type Query } from "../../core/words/query.ts";
import { isUnspaced } from "../../core/words/split.ts";
import type { Index } from "../db/database.ts";
import { HASH_LENGTH, LIST } from "../db/schema.ts";
import { listSessions } from "../query/sessions.ts";
import type { Filter } from "../query/where.ts";
import { RANKED_PLACES } from "../words/schema.ts";
import { bestContenders, type Circumstances, type Contender } from "./contenders.ts";
import { type Passage, passageAt, type Spot } from "./excerpts.ts";
import { spotsOfPhrase } from "./phrases.ts";
import { favourSimilar } from "./similar.ts";
import { type Reach, TextMatch } from "./text_match.ts";

export interface RankQuery extends Filter, Partial<Reach>, Partial<Pick<Circumstances, "nearDirs" | "standInPasses">> {
  /** As it was typed, with any phrases in double quotes. */
  text: string;
  limit: number;
  /** How many to give of each session. One by default. */
  passages?: number;
  /** The last word may be unfinished. */
  isTyping?: boolean;
  /** Also counts up to so many matches among the sessions that `among` leaves out. */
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
  /** The words that were taken for slips. Only a search with passages tells them. */
  corrections: { typed: string; used: string }[];
  /** The words that no session has in any form. */
  unknown?: string[];
  /** See `countsOthers`. */
  others?: number;
}

/** Unless some session has this much of the query, nothing is related to it. */
const LEAST_COVERAGE = 0.12;
/** It takes more if the query is a few keywords, and one of them is nowhere. */
const LEAST_COVERAGE_OF_KEYWORDS = 0.22;
/** A session whose score is less than this share of the best is left out. */
const LEAST_SHARE = 0.1;
/** The scores of a session that the query names by its hash, and of one that has nothing but a phrase or the time. */
const [NAMED, BARE] = [1000, 1];
/** Some hits prove to be gone, or inside a secret. */
const SPARE_SESSIONS = 5;
const SPARE_SPOTS = 5;
const SPOTS_OF_PHRASE = 20;

export function rank(
  words: Index,
  index: Index,
  request: RankQuery,
  hides?: (commands: string[]) => boolean[],
): Ranked {
  const { text, limit, isTyping = false, passages: wanted = 1, places = RANKED_PLACES } = request;
  const named = sessionsNamedIn(index, text);
  const query = parseQuery(
    text.replace(/\S+/g, (word) => named.has(word) && /\d/.test(word) && /\D/.test(word) ? "" : word),
    isTyping,
  );
  const match = new TextMatch(words, query, { ...request, places });
  // One word says too little of a topic, and a list that changes at each key must be quick.
  if (!isTyping && query.terms.length > 1) favourSimilar(index, match);
  noteStep("scoring the words");
  const phraseSpots = query.phrases.map((phrase) => spotsOfPhrase(words, index, phrase, { ...request, places, hides }));
  const related = (wish: RankQuery): Contender[] =>
    relatedSessions(words, index, wish, query, match, phraseSpots, [...named.values()].flat());
  const contenders = related(request);
  const keys = contenders.slice(0, limit + SPARE_SESSIONS).map(({ key }) => key);
  const sessions = new Map(listSessions(index, { keys, withUnlisted: true }).map((each) => [sessionKey(each), each]));
  noteStep("ordering the sessions");

  /** Undefined if none of its hits can be shown. */
  const passagesOf = ({ owner, key, score }: Contender, count: number): Passage[] | undefined => {
    // A phrase that occurs only inside a secret must not give that away.
    const isVisible = (holders: Map<string, Spot[]>): boolean =>
      holders.get(key)?.slice(0, SPOTS_OF_PHRASE).some((spot) => passageAt(index, spot, new Map())) ?? true;
    if (count > 0 && !phraseSpots.every(isVisible)) return undefined;
    const spots = function* (): Generator<Spot> {
      yield* phraseSpots.flatMap((holders) => holders.get(key) ?? []);
      yield* match.spotsOf(owner);
    };
    const passages = count > 0 ? passagesAmong(index, spots(), match, count) : [];
    const isBasedOnHits = count > 0 && score < NAMED / 2 && !query.isOnlyTime;
    return passages.length > 0 || !isBasedOnHits ? passages : undefined;
  };
  const shown: (Match & { owner: number })[] = [];
  for (const contender of contenders.slice(0, keys.length)) {
    if (shown.length === limit) break;
    const [{ owner, key, score, standIn }, passages] = [contender, passagesOf(contender, wanted)];
    if (passages) {
      shown.push({
        owner,
        session: standIn ?? sessions.get(key)!,
        score,
        passages,
        hits: Math.max(match.hits[owner], passages.length),
      });
    }
  }
  const corrections = wanted > 0 ? correctionsIn(index, match, shown.map(({ owner }) => owner)) : [];
  const found = wanted > 0
    ? shown.flatMap(({ passages }) => passages.flatMap(({ words }) => words))
    : match.worthOfWords.keys();
  const { among, countsOthers = 0 } = request;
  const others = among && countsOthers > 0
    ? related({ ...request, among: { ...among, isInverted: true }, limit: countsOthers, standInPasses: () => false })
      .slice(0, countsOthers).filter((other) =>
        other.score >= LEAST_SHARE * (shown[0]?.score ?? 0) && passagesOf(other, 1)
      )
    : [];
  noteStep("reading the passages");
  return {
    matches: shown,
    words: [...new Set([...query.phrases, ...found])],
    corrections,
    unknown: unknownWords(match),
    others: others.length,
  };
}

function relatedSessions(
  words: Index,
  index: Index,
  request: RankQuery,
  { phrases, when, isOnlyTime, isKeywords }: Query,
  match: TextMatch,
  phraseSpots: Map<string, Spot[]>[],
  namedKeys: string[],
): Contender[] {
  const ownersOf = (keys: string[]): number[] =>
    words.column(`SELECT id FROM owners WHERE key IN ${LIST}`, JSON.stringify(keys));
  const scores = phrases.length > 0 ? new Float32Array(match.scores.length) : match.scores.slice();
  const holders = [...phraseSpots[0]?.keys() ?? []].filter((key) => phraseSpots.every((spots) => spots.has(key)));
  for (const owner of ownersOf(holders)) scores[owner] = BARE + match.scores[owner];
  if (isOnlyTime) scores.fill(BARE, 1);
  const named = ownersOf(namedKeys);
  for (const owner of named) scores[owner] += NAMED;

  const contenders = bestContenders(words, index, scores, request.limit + SPARE_SESSIONS, {
    filter: request,
    nearDirs: request.nearDirs ?? [],
    when,
    timeOf: (owner) => isOnlyTime ? 0 : match.timeOf(owner),
    standInPasses: request.standInPasses ?? (() => false),
  });
  if (isOnlyTime) return contenders.filter(({ isTimely }) => isTimely);
  if (phrases.length > 0) return contenders;
  const least = isKeywords && unknownWords(match).length > 0 ? LEAST_COVERAGE_OF_KEYWORDS : LEAST_COVERAGE;
  const isRelated = ({ owner, isTimely }: Contender): boolean =>
    isTimely || named.includes(owner) || match.coverage(owner) >= least;
  const best = contenders.find(({ owner }) => !named.includes(owner))?.score ?? 0;
  return contenders.some(isRelated) ? contenders.filter(({ score }) => score >= LEAST_SHARE * best) : [];
}

function unknownWords({ terms }: TextMatch): string[] {
  return terms.flatMap(({ word, weight, variants }) =>
    variants.length === 0 && weight === 1 && !isUnspaced(word) ? word : []
  );
}

/** For each word that is a hash, the keys of its sessions. The start of a hash or id counts if it could be no word. */
function sessionsNamedIn(index: Index, text: string): Map<string, string[]> {
  const words = text.trim().split(/\s+/).filter((word) => /^[\w-]{4,}$/.test(word));
  const named = words.map((word): [string, string[]] => {
    const isStart = /\d/.test(word) && (words.length === 1 || /\D/.test(word));
    if (!isStart && word.length !== HASH_LENGTH) return [word, []];
    const holds = "BETWEEN ?1 AND ?2";
    return [
      word,
      index.column(
        `SELECT key FROM sessions WHERE hash ${holds} OR id ${holds}`,
        word,
        isStart ? `${word}\u{10ffff}` : word,
      ),
    ];
  });
  return new Map(named.filter(([, keys]) => keys.length > 0));
}

/** The first spots that can be shown, leaving out any that overlaps one before it. */
function passagesAmong(index: Index, spots: Iterable<Spot>, match: TextMatch, count: number): Passage[] {
  const passages: Passage[] = [];
  let failures = 0;
  for (const spot of spots) {
    const passage = passageAt(index, spot, match.worthOfWords);
    if (!passage) failures++;
    else if (!passages.some((earlier) => overlap(earlier, passage))) passages.push(passage);
    else failures += 1 / count;
    if (passages.length === count || failures >= SPARE_SPOTS) break;
  }
  return passages;
}

function overlap(earlier: Passage, { text, focus }: Passage): boolean {
  return earlier.text.includes(text.slice(Math.max(0, focus - 30), focus + 30));
}

/** A word counts only where it can be seen in a session that is shown, or a slip could bring a secret to light. */
function correctionsIn(index: Index, match: TextMatch, owners: number[]): Ranked["corrections"] {
  const isVisible = (word: string): boolean =>
    owners.some((owner) => {
      const spot = match.spotOfWord(owner, word);
      return spot && passageAt(index, spot, new Map([[word, 1]]));
    });
  const mistyped = Map.groupBy(match.terms.filter(({ mistyped }) => mistyped), ({ mistyped }) => mistyped!);
  return Array.from(mistyped).flatMap(([typed, terms]) => {
    const used = terms.map(({ variants }) => variants.find(({ word }) => isVisible(word))?.word);
    return used.every(Boolean) ? { typed, used: used.join(" ") } : [];
  });
}
