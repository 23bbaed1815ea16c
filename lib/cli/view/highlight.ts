import { literalPattern } from "../../core/pattern.ts";
import { fold } from "../../core/text.ts";
import { bold, red } from "./terminal.ts";

/** A line with every occurrence of the folded words in colour. */
export function highlight(line: string, words: string[]): string {
  const folded = words.length > 0 ? fold(line) : "";
  const present = words.filter((word) => folded.includes(word));
  let shown = "";
  for (;;) {
    const hits = present.map((word) => ({ word, at: literalPattern([word]).locate(line) })).filter(({ at }) => at >= 0);
    if (hits.length === 0) return shown + line;
    const { word, at } = hits.sort((a, b) => a.at - b.at || b.word.length - a.word.length)[0];
    // Folding may change the length, so the hit is extended until it covers the word and ends on a whole character.
    let end = at + 1;
    while (end < line.length && (!fold(line.slice(at, end)).includes(word) || continuesCharacter(line[end]))) end++;
    shown += line.slice(0, at) + bold(red(line.slice(at, end)));
    line = line.slice(end);
  }
}

function continuesCharacter(unit: string): boolean {
  return unit >= "\u0300" && /[\p{M}\p{Cs}]/u.test(unit);
}
