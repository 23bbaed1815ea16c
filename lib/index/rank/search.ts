import { noteStep } from "../../core/debug.ts";
import { parseQuery, type Query } from "../../core/words/query.ts";
import { isUnspaced } from "../../core/words/split.ts";
import type { Index } from "../db/database.ts";
import { HASH_LENGTH, LIST } from "../db/schema.ts";
import type { Filter } from "../query/where.ts";
import { RANKED_PLACES } from "../words/schema.ts";
import { bestContenders, type Circumstances, type Contender } from "./contenders.ts";
import type { Spot } from "./excerpts.ts";
import { spotsOfPhrase } from "./phrases.ts";
import { favourSimilar } from "./similar.ts";
import { type Reach, TextMatch } from "./text_match.ts";

/** What is looked for, and where. */
export interface Wish extends Filter, Partial<Reach>, Partial<Pick<Circumstances, "nearDirs" | "standInPasses">> {
  /** As it was typed, with any phrases in double quotes. */
  text: string;
  /** The last word may be unfinished. */
  isTyping?: boolean;
}

/** Unless some session covers this much of the query, the search finds nothing. */
const LEAST_COVERAGE = 0.12;
/** The higher threshold for a list of keywords of which one occurs nowhere. */
const LEAST_COVERAGE_OF_KEYWORDS = 0.22;
/** A session whose score is less than this share of the best is left out. */
export const LEAST_SHARE: number = 0.1;
/** The score of a session that the query names by its hash. */
const NAMED = 1000;
/** The score of a session that matches only by a phrase or by the time. */
const BARE = 1;
const SHORTEST_TYPED_HASH = 4;

/** One query, matched against all sessions: by its words, its phrases, and any hash in it. */
export class Search {
  readonly query: Query;
  readonly match: TextMatch;
  /** For each phrase, where each session has it. */
  readonly phraseSpots: Map<string, Spot[]>[];
  /** The words that no session has in any form. */
  readonly unknownWords: string[];
  /** The owners that the query names by their hash. */
  readonly #named: number[];

  constructor(
    private readonly words: Index,
    private readonly index: Index,
    wish: Wish,
    hides?: (commands: string[]) => boolean[],
  ) {
    const { text, isTyping = false, places = RANKED_PLACES } = wish;
    const named = sessionsNamedIn(index, text, isTyping);
    // A session's hash is taken out of the query, so that its letters and digits are not searched for as words.
    const withoutHashes = text.replace(/\S+/g, (word) => named.has(word) && /\d\D|\D\d/.test(word) ? "" : word);
    this.#named = this.#ownersOf([...named.values()].flat());
    this.query = parseQuery(withoutHashes, isTyping);
    this.match = new TextMatch(words, this.query, { ...wish, places });
    // This is skipped for a single word, which says too little about a topic, and while typing, which must be quick.
    if (!isTyping && this.query.terms.length > 1) favourSimilar(index, this.match);
    this.phraseSpots = this.query.phrases.map((phrase) =>
      spotsOfPhrase(words, index, phrase, { ...wish, places, hides })
    );
    this.unknownWords = this.match.terms
      .filter(({ word, weight, variants }) => variants.length === 0 && weight === 1 && !isUnspaced(word))
      .map(({ word }) => word);
    noteStep("scoring the words");
  }

  /** The best `count` sessions that pass the wish's filters, best first. None if nothing is related to the query. */
  related(wish: Wish, count: number): Contender[] {
    const { phrases, when, isOnlyTime, isKeywords } = this.query;
    const contenders = bestContenders(this.words, this.index, this.#scores(), count, {
      filter: wish,
      nearDirs: wish.nearDirs ?? [],
      when,
      timeOf: (owner) => isOnlyTime ? 0 : this.match.timeOf(owner),
      standInPasses: wish.standInPasses ?? (() => false),
    }).slice(0, count);
    if (isOnlyTime) return contenders.filter(({ isTimely }) => isTimely);
    if (phrases.length > 0) return contenders;

    const least = isKeywords && this.unknownWords.length > 0 ? LEAST_COVERAGE_OF_KEYWORDS : LEAST_COVERAGE;
    const isRelated = ({ owner, isTimely }: Contender): boolean =>
      isTimely || this.#named.includes(owner) || this.match.coverage(owner) >= least;
    const best = contenders.find(({ owner }) => !this.#named.includes(owner))?.score ?? 0;
    return contenders.some(isRelated) ? contenders.filter(({ score }) => score >= LEAST_SHARE * best) : [];
  }

  /** False for a session that was found by its hash or its time. */
  needsHit(owner: number): boolean {
    return !this.query.isOnlyTime && !this.#named.includes(owner);
  }

  #scores(): Float32Array {
    const [first, ...others] = this.phraseSpots;
    const scores = first ? new Float32Array(this.match.scores.length) : this.match.scores.slice();
    const holders = [...first?.keys() ?? []].filter((key) => others.every((spots) => spots.has(key)));
    for (const owner of this.#ownersOf(holders)) scores[owner] = BARE + this.match.scores[owner];
    if (this.query.isOnlyTime) scores.fill(BARE, 1);
    for (const owner of this.#named) scores[owner] += NAMED;
    return scores;
  }

  #ownersOf(keys: string[]): number[] {
    return keys.length === 0
      ? []
      : this.words.column(`SELECT id FROM owners WHERE key IN ${LIST}`, JSON.stringify(keys));
  }
}

/**
 * Maps each word that is a hash or the start of an id to the keys of its sessions. A start shorter than a hash counts
 * only while typing, since an error code or a port would often match one by chance.
 */
function sessionsNamedIn(index: Index, text: string, isTyping: boolean): Map<string, string[]> {
  const named = new Map<string, string[]>();
  for (const word of text.split(/\s+/)) {
    const isStart = /^[\w-]*\d[\w-]*$/.test(word) && word.length >= (isTyping ? SHORTEST_TYPED_HASH : HASH_LENGTH);
    if (!isStart && word.length !== HASH_LENGTH) continue;
    const keys = index.column<string>(
      "SELECT key FROM sessions WHERE hash BETWEEN ?1 AND ?2 OR id BETWEEN ?1 AND ?2",
      word,
      isStart ? `${word}\u{10ffff}` : word,
    );
    if (keys.length > 0) named.set(word, keys);
  }
  return named;
}
