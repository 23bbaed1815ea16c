// The best match tells more about a topic than the query does. Other matches that share its rare words move up.
import { runFinder, wordsOfRun } from "../../core/words/split.ts";
import type { Index } from "../db/database.ts";
import { PLACE_BITS } from "../words/schema.ts";
import { passageAt } from "./excerpts.ts";
import { OF_SESSION, saturated } from "./scores.ts";
import type { TextMatch } from "./text_match.ts";

const TELLING_WORDS = 16;
/** A word whose positions take more bytes than this is too common to say much, and is slow to go through. */
const RARE_BYTES = 1500;

/** Raises the scores of sessions that resemble the best match towards its score, but never above it. */
export function favourSimilar(index: Index, match: TextMatch): void {
  const { scores, passages: { ownerWords, totals } } = match;
  const best = scores.reduce((one, score, other) => score > scores[one] ? other : one, 0);
  const words = tellingWords(index, match, best);
  const whole = words.reduce((sum, { worth }) => sum + worth, 0);
  const likenesses = new Map<number, number>();
  for (const { worth, counts } of words) {
    for (const [owner, count] of counts) {
      const share = worth / whole * saturated(count, ownerWords[owner] * totals.owners / totals.words, OF_SESSION);
      if (scores[owner] > 0) likenesses.set(owner, (likenesses.get(owner) ?? 0) + share);
    }
  }
  for (const [owner, likeness] of likenesses) {
    scores[owner] += (scores[best] - scores[owner]) * likeness / (1 + likeness);
  }
}

/** The rarest words around an owner's best hit that others have too, each with how often every owner has it. */
function tellingWords(index: Index, match: TextMatch, owner: number): { worth: number; counts: Map<number, number> }[] {
  const { passages, worthOfWords } = match;
  const [spot] = match.spotsOf(owner);
  const runs = (spot && passageAt(index, spot, worthOfWords))?.text.match(runFinder()) ?? [];
  const around = runs.map(wordsOfRun).flatMap(({ parts, whole }) => whole ? [whole, ...parts] : parts);
  return passages.rareAmong(around.filter((word) => !worthOfWords.has(word)), RARE_BYTES).map((word) => {
    const counts = new Map<number, number>();
    for (const positions of passages.positionsOf(word)) {
      for (const position of positions) {
        const holder = passages.owners[position >> PLACE_BITS];
        counts.set(holder, (counts.get(holder) ?? 0) + 1);
      }
    }
    const repeats = around.filter((other) => other === word).length;
    return { worth: Math.log(passages.totals.owners / counts.size) * (1 + Math.log(repeats)), counts };
  }).filter(({ worth, counts }) => counts.size > 1 && worth > 0).sort((a, b) => b.worth - a.worth)
    .slice(0, TELLING_WORDS);
}
