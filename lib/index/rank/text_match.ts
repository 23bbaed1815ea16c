import { noteStep } from "../../core/debug.ts";
import type { Query } from "../../core/words/query.ts";
import type { Index } from "../db/database.ts";
import { OPENING, PLACE_BITS, type RankedPlace } from "../words/schema.ts";
import type { Spot } from "./excerpts.ts";
import { Passages } from "./passages.ts";
import { Scores } from "./scores.ts";
import { type FoundTerm, Vocabulary } from "./vocabulary.ts";

/** Which passages count. */
export interface Reach {
  places: readonly RankedPlace[];
  since?: number;
  until?: number;
  /** The calling session. What it has said from `since` on does not count. */
  asker?: { key: string; since: number };
}

/** The share of a session's score that comes from its best passage. The rest comes from all of its text. */
const BEST_PASSAGE_SHARE = 0.45;
/** A session's first words say what it is about. */
const OPENING_FACTOR = 1.15;
/** A passage with more copies than this is boilerplate, and each further copy lowers its score. */
const HARMLESS_COPIES = 4;
const BOILERPLATE = 0.3;

/** How many passages are scored exactly: usually, and at most. A session with none of them keeps its rough score. */
const [CLOSER_LOOKS, MOST_CLOSER_LOOKS] = [300, 4000];

/** How well each session's words match a query. Sessions are identified by their owner number in the word index. */
export class TextMatch {
  readonly terms: FoundTerm[];
  /** For each owner; 0 for one that has none of the words. */
  readonly scores: Float32Array;
  /** For each owner, how many of its passages have one of the words. */
  readonly hits: Int32Array;
  readonly passages: Passages;
  readonly #sums: Scores;
  readonly #bestPassages: Int32Array;
  /** For each digest, how many of the passages that are scored have it. */
  readonly #copies = new Uint16Array(2 ** 16);

  constructor(words: Index, query: Query, reach: Reach) {
    const passages = this.passages = new Passages(words);
    leaveOut(words, passages, reach);
    this.terms = new Vocabulary(words, passages).resolve(query.terms);
    noteStep("finding the words");
    this.#sums = new Scores(passages, this.terms, reach.places);
    this.scores = new Float32Array(passages.ownerWords.length);
    this.hits = this.#sums.rough.hits;
    this.#bestPassages = this.#sums.rough.best.slice();
    this.#scoreOwners(this.#sums.rough.highest(CLOSER_LOOKS, MOST_CLOSER_LOOKS));
  }

  get worthOfWords(): Map<string, number> {
    return this.#sums.worthOfWords;
  }

  coverage(owner: number): number {
    return this.#sums.coverage(owner);
  }

  /** When its best passage was written. 0 if that is in its notes, or there is none. */
  timeOf(owner: number): number {
    return this.passages.column("times")[this.#bestPassages[owner]] * 1000;
  }

  /**
   * Where an owner's hits are, best first. If the best passage owes its score to a neighbour, the neighbour is first.
   */
  *spotsOf(owner: number): Generator<Spot> {
    const [rough, centre] = [this.#sums.rough.scores, this.#bestPassages[owner]];
    if (centre === 0) return;
    const best = [0, -1, 1, -2, 2].map((step) => centre + step).reduce((one, other) =>
      rough[other] > rough[one] ? other : one
    );
    yield this.passages.spotAt(best);
    const others = this.passages.ofOwner(owner).filter((passage) => rough[passage] > 0 && passage !== best)
      .map((passage) => ({ passage, score: rough[passage] * this.#sums.ofPassage(passage) * this.#novelty(passage) }));
    for (const { passage } of others.sort((a, b) => b.score - a.score)) yield this.passages.spotAt(passage);
  }

  /** Where an owner first has a word, if it does. */
  spotOfWord(owner: number, word: string): Spot | undefined {
    const { owners } = this.passages;
    for (const list of this.passages.positionsOf(word)) {
      const position = list.find((position) => owners[position >> PLACE_BITS] === owner);
      if (position !== undefined) return this.passages.spotAt(position >> PLACE_BITS);
    }
  }

  /** Finds each owner's best passage, and combines its score with that of the whole session. */
  #scoreOwners(likeliest: Int32Array): void {
    const [{ owners }, { scores }, sums, best] = [this.passages, this, this.#sums, this.#bestPassages];
    const [places, digests] = [this.passages.column("places"), this.passages.column("digests")];
    const ofOwners = sums.ofOwners();
    for (let at = 0; at < likeliest.length; at++) this.#copies[digests[likeliest[at]]]++;
    for (let at = 0; at < likeliest.length; at++) {
      const passage = likeliest[at];
      const owner = owners[passage];
      const own = sums.ofPassage(passage) * (places[passage] & OPENING ? OPENING_FACTOR : 1);
      const score = Math.fround(joined(own, ofOwners[owner]) * this.#novelty(passage));
      if (score <= scores[owner]) continue;
      scores[owner] = score;
      best[owner] = passage;
    }
    for (let owner = 1; owner < scores.length; owner++) {
      if (scores[owner] === 0 && best[owner] > 0) scores[owner] = joined(sums.roughlyOf(best[owner]), ofOwners[owner]);
    }
  }

  /** Less than 1 for a passage that is said over and over. */
  #novelty(passage: number): number {
    const copies = this.#copies[this.passages.column("digests")[passage]];
    return copies <= HARMLESS_COPIES ? 1 : 1 / (1 + BOILERPLATE * Math.log(copies / HARMLESS_COPIES));
  }
}

function joined(ofPassage: number, ofSession: number): number {
  return BEST_PASSAGE_SHARE * ofPassage + (1 - BEST_PASSAGE_SHARE) * ofSession;
}

/** Excludes the passages that are outside `Reach`, by setting their owner to 0. */
function leaveOut(words: Index, passages: Passages, { since = 0, until = Infinity, asker }: Reach): void {
  if (since === 0 && until === Infinity && !asker) return;
  const [times, { owners }] = [passages.column("times"), passages];
  const [first, last] = [Math.floor(since / 1000), until / 1000];
  // Notes have no time.
  for (let at = 0; (first > 0 || last < Infinity) && at < times.length; at++) {
    if (times[at] > 0 && (times[at] < first || times[at] > last)) owners[at] = 0;
  }
  const asking = asker && words.value<number>("SELECT id FROM owners WHERE key = ?", asker.key);
  for (const at of asking ? passages.ofOwner(asking) : []) {
    if (times[at] === 0 || times[at] >= Math.floor(asker!.since / 1000)) owners[at] = 0;
  }
}
