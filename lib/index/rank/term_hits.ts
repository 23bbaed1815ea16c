// Goes through every occurrence of a term. For a common word this is the hot loop, so it uses whole numbers only.
import { PLACE_BITS } from "../words/schema.ts";
import type { Passages } from "./passages.ts";
import type { RoughScores } from "./rough_scores.ts";
import { LIKENESS, type Variant } from "./vocabulary.ts";

/** What one exact occurrence in a prompt counts. Other occurrences are scaled from it. */
export const ONCE: number = 40;

/** Where one term occurs. */
export class TermHits {
  /** For each owner, how often it has the term, times `ONCE`. */
  readonly inOwners: Int32Array;
  /**
   * For each passage, the same count shifted left by `PLACE_BITS`. The low bits hold the term's first position there.
   */
  readonly inPassages: Uint16Array;
  /** How many passages and owners have it. One that has only a related word counts as a fraction. */
  passageCount: number = 0;
  ownerCount: number = 0;

  constructor(private readonly passages: Passages) {
    this.inPassages = new Uint16Array(passages.count);
    this.inOwners = new Int32Array(passages.ownerWords.length);
  }

  /**
   * Counts the occurrences of one variant of the term. Add the likeliest variant first. `placeWeights` is indexed by
   * the values of the `places` column. Each passage that has the term gains `roughWorth`, or a share of it, in `rough`.
   */
  add({ positions, likeness }: Variant, placeWeights: number[], rough: RoughScores, roughWorth: number): void {
    const amounts = Uint16Array.from(placeWeights, (weight) => Math.round(ONCE * weight * likeness));
    const roughAmounts = Uint16Array.from(
      placeWeights,
      (weight) => Math.ceil(roughWorth * likeness * Math.sqrt(weight)),
    );
    const certainty = Math.min(1, likeness / LIKENESS.form) ** 2;
    const news = new Int32Array(2);
    for (const list of positions) this.#addAll(list, amounts, rough, roughAmounts, news);
    this.passageCount += news[0] * certainty;
    this.ownerCount += news[1] * certainty;
  }

  /**
   * Adds the numbers of newly found passages and owners to `news`. It returns nothing because code after the loop would
   * make V8 deoptimise it.
   */
  #addAll(
    positions: Int32Array,
    amounts: Uint16Array,
    rough: RoughScores,
    roughAmounts: Uint16Array,
    news: Int32Array,
  ): void {
    const { inPassages, inOwners } = this;
    const [owners, places] = [this.passages.owners, this.passages.column("places")];
    for (let at = 0; at < positions.length; at++) {
      const passage = positions[at] >> PLACE_BITS;
      const owner = owners[passage];
      const amount = amounts[places[passage]];
      if (amount === 0) continue;
      if (inOwners[owner] === 0) news[1]++;
      if (inPassages[passage] === 0) {
        news[0]++;
        rough.add(passage, owner, roughAmounts[places[passage]]);
        inPassages[passage] = positions[at] - (passage << PLACE_BITS);
      }
      inPassages[passage] += amount << PLACE_BITS;
      inOwners[owner] += amount;
    }
  }
}
