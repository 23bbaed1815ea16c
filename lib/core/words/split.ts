// Cuts text into the words that ranked search knows. Texts and queries go through the same steps.
import { fold, isAscii } from "../text.ts";
import { isStopWord } from "./english.ts";

/** A longer name is data, such as base64. */
const LONGEST_NAME = 64;

/** Finds runs of letters, digits and underscores. A version such as 3.1.4 is one run, and so is C++. */
export function runFinder(): RegExp {
  return /[\w\xc0-\u1fff\u2c00-\u2fff\u3040-\ufdff\uff10-\uffef]{1,200}(?:\.\d\w*)*(?:\+\+|#)?/g;
}

/** The words in one run. */
export interface RunWords {
  /** In order, without stop words. */
  parts: string[];
  /** The whole of a name that has several parts, such as `ratelimiter` for `rateLimiter` or `rate_limiter`. */
  whole?: string;
}

export function wordsOfRun(run: string): RunWords {
  if (/^[A-Z]?[a-z]{1,40}$|^[A-Za-z](?:\+\+|#)$/.test(run)) return { parts: withoutStopWords([run.toLowerCase()]) };
  const name = run.replace(/\+\+$|#$/, "");
  if (isAscii(name)) return wordsOfName(name);
  const pieces = name.normalize("NFKC").match(scriptFinder()) ?? [];
  return {
    parts: pieces.flatMap((piece) => isUnspaced(piece) ? pairsOf(piece) : wordsOfName(unaccented(piece)).parts),
  };
}

function wordsOfName(name: string): RunWords {
  if (name.length > LONGEST_NAME) return { parts: [] };
  // The pieces of a hash or a random id mean nothing.
  if (/\d[a-zA-Z]+\d+[a-zA-Z]+\d|^[0-9a-f]{7,}$/.test(name)) return { parts: [fold(name)] };
  const parts = name.split(/[_.]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z\d])(?=[A-Z][a-z]{2})|(?<=[A-Za-z]{3})(?=\d+$)/)
    .filter(Boolean).map(fold);
  return { parts: withoutStopWords(parts), whole: parts.length > 1 ? fold(name.replaceAll("_", "")) : undefined };
}

function withoutStopWords(words: string[]): string[] {
  return words.filter((word) => !isStopWord(word));
}

export function unaccented(text: string): string {
  return isAscii(text) ? text : text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").normalize();
}

/** Thai, Lao, Khmer, Japanese, Chinese and Korean. Their words are not set apart by spaces, or not from their endings. */
const UNSPACED = String
  .raw`\u0e00-\u0eff\u1780-\u17ff\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\u{20000}-\u{3ffff}`;

export function isUnspaced(text: string): boolean {
  return text >= "\u0e00" && new RegExp(`^[${UNSPACED}]`, "u").test(text);
}

function scriptFinder(): RegExp {
  return new RegExp(String.raw`[${UNSPACED}]+|(?:(?![${UNSPACED}])[\p{L}\p{M}\p{N}_])+`, "gu");
}

/** Splits a text into overlapping pairs of characters. The last stands alone, so that every character begins a word. */
function pairsOf(piece: string): string[] {
  const characters = [...piece];
  return characters.map((character, at) => character + (characters[at + 1] ?? ""));
}
