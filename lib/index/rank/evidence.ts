// Chooses the passages to show for a match. The word index holds unmasked text, so a hit counts only if it is still
// visible after masking.
import type { Index } from "../db/database.ts";
import type { Contender } from "./contenders.ts";
import { type Passage, passageAt, type Spot } from "./excerpts.ts";
import type { Search } from "./search.ts";
import type { TextMatch } from "./text_match.ts";

export interface Correction {
  typed: string;
  used: string;
}

const SPOTS_TRIED_FOR_EACH = 6;
const SPOTS_TRIED_FOR_PHRASE = 20;
const OVERLAP_REACH = 30;

/** Up to `count` of a session's best passages, none overlapping. Undefined if it has no visible hit and needs one. */
export function passagesOf(
  index: Index,
  search: Search,
  { owner, key }: Contender,
  count: number,
): Passage[] | undefined {
  const ofPhrases = search.phraseSpots.flatMap((holders) => holders.has(key) ? [holders.get(key)!] : []);
  const isVisible = (spot: Spot): boolean => passageAt(index, spot, new Map()) !== undefined;
  if (!ofPhrases.every((spots) => spots.slice(0, SPOTS_TRIED_FOR_PHRASE).some(isVisible))) return undefined;

  function* spots(): Generator<Spot> {
    yield* ofPhrases.flat();
    yield* search.match.spotsOf(owner);
  }
  const passages: Passage[] = [];
  for (const spot of spots().take(count * SPOTS_TRIED_FOR_EACH)) {
    const passage = passageAt(index, spot, search.match.worthOfWords);
    if (passage && !passages.some((earlier) => overlap(earlier, passage))) passages.push(passage);
    if (passages.length === count) break;
  }
  return passages.length === 0 && search.needsHit(owner) ? undefined : passages;
}

function overlap(earlier: Passage, { text, focus }: Passage): boolean {
  return earlier.text.includes(text.slice(Math.max(0, focus - OVERLAP_REACH), focus + OVERLAP_REACH));
}

/**
 * The spelling corrections to report. A word is named only if it is visible in one of these sessions, because a near
 * miss could otherwise reveal a secret.
 */
export function correctionsIn(index: Index, match: TextMatch, owners: number[]): Correction[] {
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
