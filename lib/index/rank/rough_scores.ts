import type { Passages } from "./passages.ts";

/** A quick score for each passage: roughly the sum of its terms' weights. Only the best are then scored exactly. */
export class RoughScores {
  readonly scores: Uint16Array;
  /** For each owner, how many of its passages have any term, and the one that scores highest. */
  readonly hits: Int32Array;
  readonly best: Int32Array;
  /** The first `#count` of these are the passages that have any term. */
  readonly #matched: Int32Array;
  #count = 0;
  /** How many passages have each score. */
  readonly #withScore = new Int32Array(2 ** 16);

  constructor({ count, ownerWords }: Passages) {
    this.scores = new Uint16Array(count);
    this.#matched = new Int32Array(count);
    this.hits = new Int32Array(ownerWords.length);
    this.best = new Int32Array(ownerWords.length);
  }

  add(passage: number, owner: number, worth: number): void {
    const before = this.scores[passage];
    if (before === 0) {
      this.#matched[this.#count++] = passage;
      this.hits[owner]++;
    }
    this.#withScore[before]--;
    this.#withScore[before + worth]++;
    this.scores[passage] = before + worth;
    if (before + worth > this.scores[this.best[owner]]) this.best[owner] = passage;
  }

  /**
   * The passages with the highest scores: at least `fewest`, unless ties would take the number above `most`. Call it
   * only once, since it overwrites the list of matched passages.
   */
  highest(fewest: number, most: number): Int32Array {
    if (this.#count <= fewest) return this.#matched.subarray(0, this.#count);
    let least = this.best.reduce((most, passage) => Math.max(most, this.scores[passage]), 0);
    for (let taken = 0; least > 0 && taken < fewest && taken + this.#withScore[least] <= most; least--) {
      taken += this.#withScore[least];
    }
    const passages = this.#matched.subarray(0, this.#count);
    return passages.subarray(0, keepAbove(passages, this.scores, least));
  }
}

/** Moves the passages that score more than `least` to the front, and returns their number. */
function keepAbove(passages: Int32Array, scores: Uint16Array, least: number): number {
  let kept = 0;
  for (let at = 0; at < passages.length; at++) if (scores[passages[at]] > least) passages[kept++] = passages[at];
  return kept;
}
