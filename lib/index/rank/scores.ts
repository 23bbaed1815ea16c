// Scores a query's terms with BM25, once for whole sessions and once for each passage with its neighbours.
import { NEIGHBOURS, OPENING, PLACE_BITS, RANKED_PLACES, type RankedPlace } from "../words/schema.ts";
import type { Passages } from "./passages.ts";
import { type FoundTerm, LIKENESS } from "./vocabulary.ts";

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

/** BM25's two numbers: how slowly repeats of a word stop counting, and how much a text's length counts against it. */
const OF_SESSION = { repeats: 1.2, length: 0.85 };
const OF_PASSAGE = { repeats: 0.3, length: 0.7 };
const USUAL_PASSAGE_WORDS = 20;
/** How much a word counts for the next passage, and for the one after that. */
const [NEXT, SECOND_NEXT] = [0.6, 0.3];
/** The bonus for two words that follow each other as in the query, and for two that are only near each other. */
const [ADJACENT, NEAR] = [0.5, 0.1];
const EXTRA_TERM = 0.4;
/** What a word that occurs nowhere is worth, beside one that occurs once. */
const UNKNOWN_TERM = 0.5;

/** The passages that have one term. */
interface Hits {
  passages: number[];
  /** How many passages and sessions have it. One that has only a related word counts as a fraction. */
  inPassages: number;
  inSessions: number;
  /** For each owner, how often it has the term. */
  ofOwners: Float32Array;
}

export class Scores {
  readonly ofPassages: Float32Array;
  readonly ofOwners: Float32Array;
  /** The passages that have any term. */
  readonly matched: number[] = [];
  readonly isMatched: Uint8Array;
  /** For each owner, the worth of the terms that it has. */
  readonly covered: Float32Array;
  /** The worth of all the words that were typed. */
  totalWorth: number = 0;
  /** What each word of the index that was looked for is worth. */
  readonly worthOfWords: Map<string, number> = new Map();

  /** For each passage, how often it has the current term, and how often it and its neighbours have. */
  readonly #counts: Float32Array;
  readonly #nearby: Float32Array;
  /** For each passage, a bit for each of its words that is the current term, or the one before. */
  #current: Int32Array;
  #previous: Int32Array;
  #previousWorth = 0;
  readonly #placeWeights: number[];

  constructor(
    private readonly passages: Passages,
    places: readonly RankedPlace[],
    private readonly isLeftOut?: (passage: number) => boolean,
  ) {
    const { count, ownerWords } = passages;
    this.ofPassages = new Float32Array(count);
    this.ofOwners = new Float32Array(ownerWords.length);
    this.covered = new Float32Array(ownerWords.length);
    this.isMatched = new Uint8Array(count);
    this.#counts = new Float32Array(count);
    this.#nearby = new Float32Array(count);
    this.#current = new Int32Array(count);
    this.#previous = new Int32Array(count);
    this.#placeWeights = RANKED_PLACES.map((place) => places.includes(place) ? PLACE_WEIGHTS[place] : 0);
  }

  /** Terms must come in the order in which they were typed. */
  add(term: FoundTerm): void {
    const { totals } = this.passages;
    const hits = this.#weigh(this.#find(term));
    // A word that keeps coming back where it occurs at all is a topic, unlike one that is sprinkled everywhere.
    const recurrence = Math.min(4, (hits.inPassages + 1) / (hits.inSessions + 1)) ** 0.4;
    const weight = term.weight * (term.isExtra ? EXTRA_TERM : 1) * (hits.inSessions > 0 ? recurrence : UNKNOWN_TERM);
    const worth = weight * rarity(totals.passages, hits.inPassages);
    if (!term.isExtra) this.totalWorth += worth;
    for (const { word, likeness } of term.variants) {
      this.worthOfWords.set(word, Math.max(this.worthOfWords.get(word) ?? 0, worth * likeness));
    }
    this.#addToOwners(hits.ofOwners, weight * rarity(totals.owners, hits.inSessions), worth);
    this.#addToPassages(hits.passages, worth, term.isExtra ? 0 : Math.min(worth, this.#previousWorth));
    this.#previousWorth = worth;
  }

  #find({ variants }: FoundTerm): number[] {
    [this.#previous, this.#current] = [this.#current, this.#previous.fill(0)];
    const [{ owners }, counts, current] = [this.passages, this.#counts, this.#current];
    const found: number[] = [];
    for (const { positions, likeness } of variants) {
      for (const list of positions) {
        for (let at = 0; at < list.length; at++) {
          const passage = list[at] >> PLACE_BITS;
          if (owners[passage] === 0) continue;
          if (current[passage] === 0) found.push(passage);
          // A shift uses only the last five bits of its number.
          current[passage] |= 1 << list[at];
          counts[passage] += likeness;
        }
      }
    }
    return found;
  }

  #weigh(found: number[]): Hits {
    const { owners, ownerWords } = this.passages;
    const [places, counts, nearby] = [this.passages.column("places"), this.#counts, this.#nearby];
    const [ofOwners, certainties] = [new Float32Array(ownerWords.length), new Float32Array(ownerWords.length)];
    const passages: number[] = [];
    let inPassages = 0;
    for (let at = 0; at < found.length; at++) {
      const passage = found[at];
      const likeness = Math.min(1, counts[passage] / LIKENESS.form);
      inPassages += likeness * likeness;
      certainties[owners[passage]] = Math.max(certainties[owners[passage]], likeness * likeness);
      const count = counts[passage] * this.#placeWeights[places[passage] % OPENING];
      counts[passage] = 0;
      if (count === 0 || this.isLeftOut?.(passage)) continue;
      passages.push(passage);
      ofOwners[owners[passage]] += count;
      nearby[passage - 2] += count * SECOND_NEXT;
      nearby[passage - 1] += count * NEXT;
      nearby[passage] += count;
      nearby[passage + 1] += count * NEXT;
      nearby[passage + 2] += count * SECOND_NEXT;
    }
    return { passages, inPassages, inSessions: certainties.reduce((sum, each) => sum + each, 0), ofOwners };
  }

  #addToOwners(counts: Float32Array, sessionWorth: number, worth: number): void {
    const { ownerWords, totals } = this.passages;
    const usualWords = totals.words / totals.owners;
    for (let owner = 1; owner < counts.length; owner++) {
      if (counts[owner] === 0) continue;
      this.ofOwners[owner] += sessionWorth * saturated(counts[owner], ownerWords[owner] / usualWords, OF_SESSION);
      this.covered[owner] += worth * Math.min(1, 2 * counts[owner]);
    }
  }

  #addToPassages(hits: number[], worth: number, pairWorth: number): void {
    const [lengths, scores, nearby] = [this.passages.column("lengths"), this.ofPassages, this.#nearby];
    for (let at = 0; at < hits.length; at++) {
      const hit = hits[at];
      if (this.isMatched[hit] === 0) this.matched.push(hit);
      this.isMatched[hit] = 1;
      const before = this.#previous[hit];
      if (before << 1 & this.#current[hit]) scores[hit] += ADJACENT * pairWorth;
      else if ((before << 2 | before << 3 | before >>> 1 | before >>> 2) & this.#current[hit]) {
        scores[hit] += NEAR * pairWorth;
      }
      for (let passage = hit - NEIGHBOURS; passage <= hit + NEIGHBOURS; passage++) {
        if (nearby[passage] === 0) continue;
        scores[passage] += worth * saturated(nearby[passage], lengths[passage] / USUAL_PASSAGE_WORDS, OF_PASSAGE);
        nearby[passage] = 0;
      }
    }
  }
}

function rarity(among: number, having: number): number {
  return Math.log(1 + (among - having + 0.5) / (having + 0.5));
}

/** 1 for one occurrence in a text of the usual length. More of them add less and less. */
function saturated(count: number, relativeLength: number, { repeats, length }: typeof OF_SESSION): number {
  return count * (repeats + 1) / (count + repeats * (1 - length + length * relativeLength));
}
