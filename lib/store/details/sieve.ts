import type { Entry } from "../../agents/source.ts";
import { clip } from "../../core/text.ts";
import { type Dismisses, textTest } from "./json_strings.ts";
import { Needle } from "./needle.ts";

/** Folded phrases, of which a text must have at least one. */
export type Requirement = string[];

/** Whether the bytes may contain a phrase, at an offset for which `isText` is true. */
type Test = (bytes: Uint8Array, isText?: (at: number) => boolean) => boolean;

/** A run of characters that an escape, a colour code or a diff's sign is unlikely to interrupt. */
const WORD = /[^\0-/:-@[-^`{-\xa0](?:[-.]?[^\0-/:-@[-^`{-\xa0])*/g;
const LONGEST_NEEDLE = 16;
const MOST_NEEDLES = 4;
const CHUNK_BYTES = 256 * 1024;
/** More than the longest spelling of a needle. */
const OVERLAP_BYTES = 1024;

/** Rules out transcripts whose outputs and diffs cannot match, from their raw bytes. The others must still be read. */
export class Sieve {
  /** For each requirement, the tests of which one must pass. */
  readonly #tests: Test[][];
  readonly #buffer = new Uint8Array(CHUNK_BYTES);

  constructor(requirements: Requirement[]) {
    // The longest phrase is tested first. It is probably the rarest, and one failed test makes the rest unnecessary.
    const shortest = (phrases: Requirement): number => Math.min(...phrases.map(({ length }) => length));
    this.#tests = requirements.toSorted((a, b) => shortest(b) - shortest(a)).slice(0, MOST_NEEDLES).map((phrases) =>
      phrases.map(phraseTest)
    );
  }

  /**
   * Whether a transcript may match. A compressed file or a database always may, since its bytes do not show its text.
   */
  passes({ path, version }: Entry, outputFiles: () => string[], dismisses?: Dismisses): boolean {
    if (version !== undefined || !/\.jsonl?$/.test(path)) return true;
    try {
      return this.#tests.every((tests) =>
        this.#holds(path, (json, isFirst) => tests.some((test) => test(json, textTest(json, isFirst, dismisses)))) ||
        outputFiles().some((other) => this.#holds(other, (bytes) => tests.some((test) => test(bytes))))
      );
    } catch {
      // The reader reports what is wrong with it.
      return true;
    }
  }

  /** Like `passes`, for a part of a transcript. */
  passesPart(json: Uint8Array, dismisses?: Dismisses): boolean {
    return this.#tests.every((tests) => tests.some((test) => test(json, textTest(json, false, dismisses))));
  }

  #holds(path: string, test: (bytes: Uint8Array, isFirst: boolean) => boolean): boolean {
    using file = Deno.openSync(path);
    const buffer = this.#buffer;
    for (let kept = 0, size; (size = file.readSync(buffer.subarray(kept)));) {
      const end = kept + size;
      if (test(buffer.subarray(0, end), kept === 0)) return true;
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
  return (bytes, isText) =>
    longest.occursIn(bytes, (start, end) => {
      if (isText?.(start) === false) return false;
      if (start < reach || end + reach > bytes.length) return true;
      return others.every((other) => other.occursIn(bytes.subarray(start - reach, end + reach)));
    });
}
