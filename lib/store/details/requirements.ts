import type { Pattern } from "../../core/pattern.ts";
import { fold } from "../../core/text.ts";
import type { Requirement } from "./sieve.ts";

/** One element of a regular expression: an escape, a class, a repeat, or any other character. */
const ELEMENT = /\\(?:[pPu]\{[^}]*\}|k<[^>]*>|u\w{4}|x\w\w|c\w|\d+|[^])|\[(?:\\[^]|[^\]\\])*\]|\{[\d,]+\}|[^]/gu;
const PLAIN = /^(?:[^\\^$.*+?()[\]{}|\n]|\\[ -/:-@[-`{-~])$/u;

/** What every text that matches the pattern must contain. Phrases are split at newlines, where a diff inserts signs. */
export function requirementsOf({ words, expressions = [] }: Pattern): Requirement[] {
  if (words) return words.flatMap((word) => word.split("\n")).map((phrase) => [phrase]);
  return expressions.map((source) => literalsOf(source.normalize()).map(fold));
}

/** For each alternative of a regular expression, the longest literal text that it requires. Groups are skipped. */
function literalsOf(source: string): string[] {
  const alternatives: string[][][] = [[[]]];
  let depth = 0;
  for (const element of source.match(ELEMENT) ?? []) {
    const literals = alternatives.at(-1)!;
    if (depth === 0 && PLAIN.test(element)) literals.at(-1)!.push(element.replace(/^\\/, ""));
    else if (depth === 0 && element === "|") alternatives.push([[]]);
    else {
      const makesOptional = /^[*?{]/.test(element);
      if (makesOptional) literals.at(-1)!.pop();
      literals.push([]);
      depth += element === "(" ? 1 : element === ")" ? -1 : 0;
    }
  }
  return alternatives.map((literals) => literals.reduce((a, b) => b.length > a.length ? b : a).join(""));
}
