// Goes through every occurrence of a term. For a common word this is the hot loop, so it uses whole numbers only.
import { PLACE_BITS } from "../words/schema.ts";
import type { Passages } from "./passages.ts";
import { LIKENESS, type Variant } from "./vocabulary.ts";

/** One occurrence of the very word in a prompt counts this much. */
export const ONCE: number = 40;

/** For each passage, about what the terms that it has are worth. That tells which deserve a closer look. */
export class RoughScores {
  readonly scores: Uint16Array;
  /** The first `matchedCount` of these are the passages that have any term. */
  readonly matched: Int32Array;
  matchedCount: number = 0;

  constructor(passages: number) {
    this.scores = new Uint16Array(passages);
    this.matched = new Int32Array(passages);
  }
}

/** Where one term occurs. */
export class TermHits {
  /** For each owner, how often it has the term, times `ONCE`. */
  readonly inOwners: Int32Array;
  /** The same for each passage, above `PLACE_BITS` bits that say where in the passage the term was first met. */
  readonly inPassages: Uint16Array;
  /** How many passages and owners have it. One that has only a related word counts as a fraction. */
  passageCount: number = 0;
  ownerCount: number = 0;

  constructor(private readonly passages: Passages) {
    this.inPassages = new Uint16Array(passages.count);
    this.inOwners = new Int32Array(passages.ownerWords.length);
  }

  /**
   * The likeliest variant must come first. `placeWeights` go by the column `places`. Each passage that has the term
   * gets `roughWorth`, or a share of it, added to its place in `rough`.
   */
  add({ positions, likeness }: Variant, placeWeights: number[], rough: RoughScores, roughWorth: number): void {
    const amounts = Uint16Array.from(placeWeights, (weight) => Math.round(ONCE * weight * likeness));
    const certainty = Math.min(1, likeness / LIKENESS.form) ** 2;
    for (const list of positions) {
      const [passages, owners] = this.#addAll(list, amounts, rough, Math.ceil(roughWorth * likeness));
      this.passageCount += passages * certainty;
      this.ownerCount += owners * certainty;
    }
  }

  /** Returns how many passages and owners are new. */
  #addAll(positions: Int32Array, amounts: Uint16Array, rough: RoughScores, roughWorth: number): [number, number] {
    const { inPassages, inOwners } = this;
    const [owners, places] = [this.passages.owners, this.passages.column("places")];
    const { scores, matched } = rough;
    let newPassages = 0, newOwners = 0, matchedCount = rough.matchedCount;
    for (let at = 0; at < positions.length; at++) {
      const passage = positions[at] >> PLACE_BITS;
      const owner = owners[passage];
      const amount = amounts[places[passage]];
      if (owner === 0 || amount === 0) continue;
      if (inOwners[owner] === 0) newOwners++;
      if (inPassages[passage] === 0) {
        newPassages++;
        if (scores[passage] === 0) matched[matchedCount++] = passage;
        scores[passage] += roughWorth;
        inPassages[passage] = positions[at] - (passage << PLACE_BITS);
      }
      inPassages[passage] += amount << PLACE_BITS;
      inOwners[owner] += amount;
    }
    rough.matchedCount = matchedCount;
    return [newPassages, newOwners];
  }
}
