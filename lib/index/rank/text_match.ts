import { noteStep } from "../../core/debug.ts";
import type { Query } from "../../core/words/query.ts";
import type { Index } from "../db/database.ts";
import { OPENING, PLACE_BITS, RANKED_PLACES, type RankedPlace } from "../words/schema.ts";
import type { Spot } from "./excerpts.ts";
import { Passages } from "./passages.ts";
import { Scores } from "./scores.ts";
import { type FoundTerm, Vocabulary } from "./vocabulary.ts";

/** Which passages count. */
export interface Reach {
  places: readonly RankedPlace[];
  since?: number;
  until?: number;
  /** What this session has said since that time does not count. */
  asker?: { key: string; since: number };
}

/** The share of a session's score that comes from its best passage. The rest comes from all of its text. */
const BEST_PASSAGE_SHARE = 0.45;
/** A session's first words say what it is about. */
const OPENING_FACTOR = 1.25;
/** How hard a passage is held back each time that the number of its copies grows e times. */
const BOILERPLATE = 0.15;

/** How well each session's words match a query. Sessions go by their number as owners in the word index. */
export class TextMatch {
  readonly terms: FoundTerm[];
  /** For each owner; 0 for one that has none of the words. */
  readonly scores: Float32Array;
  /** For each owner, how many of its passages have any. */
  readonly hits: Int32Array;
  readonly #passages: Passages;
  readonly #sums: Scores;
  readonly #bestPassages: Int32Array;

  constructor(private readonly words: Index, query: Query, reach: Reach) {
    const passages = this.#passages = new Passages(words);
    this.terms = new Vocabulary(words, passages).resolve(query.terms);
    noteStep("finding the words");
    this.#sums = new Scores(passages, reach.places, this.#outOfReach(reach));
    for (const term of this.terms) this.#sums.add(term);
    this.scores = new Float32Array(passages.ownerWords.length);
    this.hits = new Int32Array(passages.ownerWords.length);
    this.#bestPassages = new Int32Array(passages.ownerWords.length);
    if (this.#sums.matched.length > 0) this.#settle();
  }

  get worthOfWords(): Map<string, number> {
    return this.#sums.worthOfWords;
  }

  /** How much of the query an owner has, from 0 to about 1. Rare words count for more. */
  coverage(owner: number): number {
    return this.#sums.covered[owner] / this.#sums.totalWorth;
  }

  /** When its best passage was written. 0 if that is in its notes, or there is none. */
  timeOf(owner: number): number {
    return this.#passages.column("times")[this.#bestPassages[owner]] * 1000;
  }

  /** Where an owner's hits are, best first. */
  *spotsOf(owner: number): Generator<Spot> {
    const scores = this.#sums.ofPassages;
    const hits = this.#passages.blocksOf(owner).flatMap((block) => {
      const found = [];
      for (let passage = block.start; passage < block.end; passage++) {
        if (this.#sums.isMatched[passage]) found.push({ block, passage });
      }
      return found;
    });
    for (const { block, passage } of hits.sort((a, b) => scores[b.passage] - scores[a.passage])) {
      yield this.#spotAt(passage, block);
    }
  }

  /** Where an owner first has a word, if it does. */
  spotOfWord(owner: number, word: string): Spot | undefined {
    const { owners } = this.#passages;
    for (const list of this.#passages.positionsOf(word)) {
      const position = list.find((position) => owners[position >> PLACE_BITS] === owner);
      if (position === undefined) continue;
      const passage = position >> PLACE_BITS;
      return this.#spotAt(
        passage,
        this.#passages.blocksOf(owner).find(({ start, end }) => start <= passage && passage < end),
      );
    }
  }

  #spotAt(passage: number, block: Spot["block"]): Spot {
    const [place, source, offset] = (["places", "sources", "offsets"] as const)
      .map((name) => this.#passages.column(name)[passage]);
    return { place: RANKED_PLACES[place % OPENING], source, offset, block };
  }

  #outOfReach({ since = 0, until = Infinity, asker }: Reach): ((passage: number) => boolean) | undefined {
    if (since === 0 && until === Infinity && !asker) return undefined;
    const [times, { owners }] = [this.#passages.column("times"), this.#passages];
    const asking = asker && this.words.value<number>("SELECT id FROM owners WHERE key = ?", asker.key);
    const [first, last, asked] = [since, until, asker?.since ?? 0].map((time) => Math.floor(time / 1000));
    return (passage) => {
      const time = times[passage];
      // Notes have no time.
      return (time > 0 && (time < first || time > last)) ||
        (owners[passage] === asking && (time === 0 || time >= asked));
    };
  }

  /** Finds each owner's best passage, and joins its score with that of the whole session. */
  #settle(): void {
    const { matched, ofPassages, ofOwners } = this.#sums;
    const [{ owners }, places] = [this.#passages, this.#passages.column("places")];
    const copiesOf = copyCounter(matched, this.#passages.column("digests"));
    for (let at = 0; at < matched.length; at++) {
      const passage = matched[at];
      const owner = owners[passage];
      this.hits[owner]++;
      const copies = copiesOf(passage);
      const novelty = copies <= 2 ? 1 : 1 / (1 + BOILERPLATE * Math.log(copies / 2));
      ofPassages[passage] *= novelty * (places[passage] >= OPENING ? OPENING_FACTOR : 1);
      const score = BEST_PASSAGE_SHARE * ofPassages[passage] + (1 - BEST_PASSAGE_SHARE) * ofOwners[owner] * novelty;
      if (score <= this.scores[owner]) continue;
      this.scores[owner] = score;
      this.#bestPassages[owner] = passage;
    }
  }
}

/** Tells how many of the passages have the same words as one. A `Map` would take longer than all of the scoring. */
function copyCounter(passages: number[], digests: Int32Array): (passage: number) => number {
  const bits = Math.min(24, 36 - Math.clz32(passages.length));
  const counts = new Uint16Array(1 << bits);
  const slotOf = (passage: number): number => Math.imul(digests[passage], 0x9e3779b1) >>> 32 - bits;
  for (let at = 0; at < passages.length; at++) counts[slotOf(passages[at])]++;
  return (passage) => counts[slotOf(passage)];
}
