import type { Entry } from "../../agents/source.ts";
import { clip } from "../../core/text.ts";
import { Needle } from "./needle.ts";

/** Folded phrases, of which a text must have at least one. */
export type Requirement = string[];

/** Whether the bytes may hold something. */
type Test = (bytes: Uint8Array, isJson: boolean) => boolean;

/** A stretch that neither an escape, a colour nor the sign of a diff's line is likely to interrupt. */
const WORD = /[^\0-/:-@[-^`{-\xa0](?:[-.]?[^\0-/:-@[-^`{-\xa0])*/g;
const LONGEST_NEEDLE = 16;
const MOST_NEEDLES = 4;
const CHUNK_BYTES = 256 * 1024;
/** More than the longest spelling of a needle. */
const OVERLAP_BYTES = 1024;
const [QUOTE, COLON] = [0x22, 0x3a];

/** Tells from a transcript's raw bytes that its outputs and diffs cannot match. Only its reader can tell that they do. */
export class Sieve {
  readonly #tests: Test[];
  readonly #buffer = new Uint8Array(CHUNK_BYTES);

  constructor(requirements: Requirement[]) {
    // The longest is likely the rarest, and the first that fails spares the others.
    const shortest = (phrases: Requirement): number => Math.min(...phrases.map(({ length }) => length));
    this.#tests = requirements.toSorted((a, b) => shortest(b) - shortest(a)).slice(0, MOST_NEEDLES).map((phrases) => {
      const tests = phrases.map(phraseTest);
      return (bytes, isJson) => tests.some((test) => test(bytes, isJson));
    });
  }

  /** A compressed file or a database always passes, since its bytes do not show its text. */
  passes({ path, version }: Entry, outputFiles: string[]): boolean {
    if (version !== undefined || !/\.jsonl?$/.test(path)) return true;
    try {
      return this.#tests.every((test) =>
        this.#holds(path, (bytes) => test(bytes, true)) ||
        outputFiles.some((other) => this.#holds(other, (bytes) => test(bytes, false)))
      );
    } catch {
      // The reader reports what is wrong with it.
      return true;
    }
  }

  #holds(path: string, test: (bytes: Uint8Array) => boolean): boolean {
    using file = Deno.openSync(path);
    const buffer = this.#buffer;
    for (let kept = 0, size; (size = file.readSync(buffer.subarray(kept)));) {
      const end = kept + size;
      if (test(buffer.subarray(0, end))) return true;
      kept = Math.min(end, OVERLAP_BYTES);
      buffer.copyWithin(0, end - kept, end);
    }
    return false;
  }
}

/** Looks for the phrase's longest word, and then for the others near it. What is between them may be written in any way. */
function phraseTest(phrase: string): Test {
  const words = (phrase.match(WORD) ?? []).sort((a, b) => b.length - a.length).slice(0, MOST_NEEDLES);
  const [longest, ...others] = words.map((word) => new Needle(clip(word, LONGEST_NEEDLE)));
  if (!longest) return () => true;
  const reach = 100 + 20 * phrase.length;
  return (bytes, isJson) =>
    longest.occursIn(bytes, (start, end) => {
      if (isJson && isInKey(bytes, end)) return false;
      if (start < reach || end + reach > bytes.length) return true;
      return others.every((other) => other.occursIn(bytes.subarray(start - reach, end + reach)));
    });
}

/** True within the name of a field, such as `is_error`, which every transcript has. Text has its quotes escaped. */
function isInKey(bytes: Uint8Array, at: number): boolean {
  while (/\w/.test(String.fromCharCode(bytes[at]))) at++;
  return bytes[at] === QUOTE && bytes[at + 1] === COLON;
}
