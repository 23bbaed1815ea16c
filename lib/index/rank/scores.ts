// Scores a query's terms with BM25, once for whole sessions and once for each passage with its neighbours.
import { OPENING, PASSAGE_WORDS, PASTED, PLACE_BITS, RANKED_PLACES, type RankedPlace } from "../words/schema.ts";
import type { Passages } from "./passages.ts";
import { RoughScores } from "./rough_scores.ts";
import { ONCE, TermHits } from "./term_hits.ts";
import type { FoundTerm } from "./vocabulary.ts";

/** How much a word counts by where it is. */
const PLACE_WEIGHTS: Record<RankedPlace, number> = {
  prompts: 1,
  replies: 0.9,
  commands: 0.7,
  edits: 0.8,
  output: 0.9,
  notes: 1.5,
  logs: 1.1,
};
const PASTED_WEIGHT = 0.7;

/** BM25's k1 and b: how slowly repeats of a word stop counting, and how much a text's length counts against it. */
export const OF_SESSION = { repeats: 1.2, length: 0.85 };
const OF_PASSAGE = { repeats: 0.3, length: 0.8 };
const USUAL_PASSAGE_WORDS = 16;
/** How much a word counts for the next passage, and for the one after that. */
const [NEXT, SECOND_NEXT] = [0.4, 0.2];
/** The bonus for two words that follow each other as in the query, and for two that are only near each other. */
const [ADJACENT, NEAR] = [0.7, 0.2];
const EXTRA_TERM = 0.4;
/** Rough scores are whole numbers, so they are scaled up by this factor. */
const ROUGH_STEPS = 8;

interface ScoredTerm {
  term: FoundTerm;
  hits: TermHits;
  /** What one occurrence is worth in a passage, and in a session. */
  worth: number;
  sessionWorth: number;
}

export class Scores {
  readonly rough: RoughScores;
  /** What each word of the index that was looked for is worth. */
  readonly worthOfWords: Map<string, number> = new Map();
  readonly #terms: ScoredTerm[];

  /** `terms` are in the order in which they were typed. */
  constructor(private readonly passages: Passages, terms: FoundTerm[], places: readonly RankedPlace[]) {
    this.rough = new RoughScores(passages);
    const placeWeights = Array.from({ length: 2 * PASTED }, (_, marked) => {
      const place = RANKED_PLACES[marked % OPENING];
      return places.includes(place) ? PLACE_WEIGHTS[place] * (marked & PASTED ? PASTED_WEIGHT : 1) : 0;
    });
    this.#terms = terms.map((term) => this.#scored(term, placeWeights));
    for (const { term, worth } of this.#terms) {
      for (const { word, likeness } of term.variants) {
        this.worthOfWords.set(word, Math.max(this.worthOfWords.get(word) ?? 0, worth * likeness));
      }
    }
  }

  #scored(term: FoundTerm, placeWeights: number[]): ScoredTerm {
    const { totals } = this.passages;
    const typedWeight = term.weight * (term.isExtra ? EXTRA_TERM : 1);
    const occurrences = term.variants[0]?.positions.reduce((sum, { length }) => sum + length, 0) ?? 0;
    const roughWorth = ROUGH_STEPS * typedWeight * rarity(totals.passages, Math.min(totals.passages, occurrences));
    const hits = new TermHits(this.passages);
    for (const variant of term.variants) hits.add(variant, placeWeights, this.rough, roughWorth);
    // A word that recurs within a few sessions is probably their topic, so it counts more than one that is spread
    // thinly.
    const weight = typedWeight * Math.min(4, (hits.passageCount + 1) / (hits.ownerCount + 1)) ** 0.4;
    const worth = weight * rarity(totals.passages, hits.passageCount);
    return { term, hits, worth, sessionWorth: weight * rarity(totals.owners, hits.ownerCount) };
  }

  /** The score of each owner's whole text. */
  ofOwners(): Float32Array {
    const { ownerWords, totals } = this.passages;
    const [scores, usualWords] = [new Float32Array(ownerWords.length), totals.words / totals.owners];
    for (const { hits: { inOwners }, sessionWorth } of this.#terms.filter(({ hits }) => hits.ownerCount > 0)) {
      for (let owner = 1; owner < scores.length; owner++) {
        if (inOwners[owner] === 0) continue;
        scores[owner] += sessionWorth * saturated(inOwners[owner] / ONCE, ownerWords[owner] / usualWords, OF_SESSION);
      }
    }
    return scores;
  }

  roughlyOf(passage: number): number {
    return this.rough.scores[passage] / ROUGH_STEPS;
  }

  ofPassage(passage: number): number {
    const length = this.passages.column("lengths")[passage] / USUAL_PASSAGE_WORDS;
    let score = 0, before = 0, worthBefore = 0;
    for (let nth = 0; nth < this.#terms.length; nth++) {
      const { hits: { inPassages }, worth, term } = this.#terms[nth];
      const own = inPassages[passage];
      const next = (inPassages[passage - 1] >> PLACE_BITS) + (inPassages[passage + 1] >> PLACE_BITS);
      const secondNext = (inPassages[passage - 2] >> PLACE_BITS) + (inPassages[passage + 2] >> PLACE_BITS);
      const count = (own >> PLACE_BITS) + NEXT * next + SECOND_NEXT * secondNext;
      if (count > 0) score += worth * saturated(count / ONCE, length, OF_PASSAGE);
      if (before > 0 && own > 0 && !term.isExtra) {
        const distance = own % PASSAGE_WORDS - before % PASSAGE_WORDS;
        score += Math.min(worth, worthBefore) * (distance === 1 ? ADJACENT : Math.abs(distance) <= 3 ? NEAR : 0);
      }
      before = own;
      worthBefore = worth;
    }
    return score;
  }

  /** How much of the query an owner has, from 0 to about 1. Rare words count for more, and corrected ones for less. */
  coverage(owner: number): number {
    const whole = this.#terms.reduce((sum, { term, worth }) => sum + (term.isExtra ? 0 : worth), 0);
    return this.#terms.reduce((sum, { term, worth, hits }) => {
      // A correction of a short word is less certain, since nearly every short word is one typo away from another.
      const certainty = term.mistyped ? Math.min(1, (term.mistyped.length / 8) ** 2) : 1;
      return sum + worth * certainty * Math.min(1, 2 * hits.inOwners[owner] / ONCE) ** 2;
    }, 0) / whole;
  }
}

function rarity(among: number, having: number): number {
  return Math.log(1 + (among - having + 0.5) / (having + 0.5));
}

/** 1 for one occurrence in a text of the usual length. More of them add less and less. */
export function saturated(count: number, relativeLength: number, { repeats, length }: typeof OF_SESSION): number {
  return count * (repeats + 1) / (count + repeats * (1 - length + length * relativeLength));
}
