import { fingerprint } from "../../core/text.ts";
import { wordsOfRun } from "../../core/words/split.ts";
import type { BlockText } from "./blocks.ts";
import { encodePositions } from "./positions.ts";
import { RunScanner } from "./runs.ts";
import {
  COLUMN_TYPES,
  NEIGHBOURS,
  OPENING,
  PASSAGE_WORDS,
  type PassageColumns,
  PASTED,
  RANKED_PLACES,
} from "./schema.ts";

/** Where a block's passages are in its batch, how many words they have, and where they come from. */
export type Placement = [firstPassage: number, passages: number, words: number, origins: Uint8Array];

/** The index of some blocks, ready to be stored. */
export interface Batch {
  placements: Placement[];
  columns: PassageColumns;
  words: string[];
  /** Where each word's part of `positions` starts, and where the last one ends. */
  starts: Int32Array;
  positions: Uint8Array;
}

/** The fields of a run in `#runs`: a digest, the number of its whole name or -1, and its parts' count and numbers. */
const [DIGEST, WHOLE, PARTS, FIRST_PART] = [0, 1, 2, 3];

/** A passage with fewer words goes on into the next sentence. */
const FEWEST_WORDS = 8;

/** Cuts blocks into passages, and notes where each word occurs. */
export class BatchBuilder {
  readonly #numbers = new Map<string, number>();
  /** What is known of each different run, one after the other. Objects would be spread all over the memory. */
  readonly #runs: number[] = [];
  readonly #scanner = new RunScanner((text) => this.#addRun(text));
  readonly #placements: Placement[] = [];
  readonly #columns: Record<keyof PassageColumns, number[]> = {
    lengths: [],
    places: [],
    digests: [],
    times: [],
  };
  #origins: number[] = [];
  /** Pairs of a word's number and a position. */
  #occurrences = new Int32Array(1 << 14);
  #used = 0;

  /** `opensFile` is true for the first block of a transcript. */
  add(texts: BlockText[], opensFile: boolean): void {
    const { lengths, places } = this.#columns;
    for (let gap = 0; gap < NEIGHBOURS; gap++) this.#endPassage([0, 0, 0, ""], 0, 0, 0);
    const first = lengths.length;
    this.#origins = [];
    let words = 0;
    for (const text of texts) words += this.#addText(text);
    const opening = opensFile
      ? places.slice(first).findIndex((place) => RANKED_PLACES[place % OPENING] === "prompts")
      : -1;
    if (opening >= 0) places[first + opening] += OPENING;
    this.#placements.push([
      first,
      lengths.length - first,
      words,
      new Uint8Array(new Float64Array(this.#origins).buffer),
    ]);
  }

  /**
   * Returns the number of its words. A passage ends with its paragraph, or once it has a few words, with its line or
   * sentence. So a text that is pasted into many prompts gives the same passages in each.
   */
  #addText(source: BlockText): number {
    const text = source[3];
    const { lengths, places } = this.#columns;
    const isMessage = source[1] <= RANKED_PLACES.indexOf("replies");
    const runs = this.#runs, scanner = this.#scanner;
    let total = 0, length = 0, digest = 0, offset = 0, numbers = 0;
    const endPassage = (next: number): void => {
      this.#endPassage(source, length, digest, offset);
      if (isMessage && numbers >= Math.max(3, length / 4)) places[places.length - 1] += PASTED;
      length = digest = numbers = 0;
      offset = next;
    };
    let paragraphEnd = endOfParagraph(text, 0);
    for (let run = scanner.next(text, 0); run >= 0; run = scanner.next(text, scanner.end)) {
      const index = scanner.start;
      if (index > paragraphEnd) {
        paragraphEnd = endOfParagraph(text, index);
        if (length > 0) endPassage(index);
      } else if (length >= FEWEST_WORDS && beginsSentence(text, index)) endPassage(index);
      for (let nth = 0; nth < runs[run + PARTS]; nth++) {
        if (length === PASSAGE_WORDS) endPassage(index);
        const position = lengths.length * PASSAGE_WORDS + length++;
        if (nth === 0 && runs[run + WHOLE] >= 0) this.#note(runs[run + WHOLE], position);
        this.#note(runs[run + FIRST_PART + nth], position);
        digest = Math.imul(digest, 31) + runs[run + DIGEST] | 0;
        if (runs[run + DIGEST] === 0) numbers++;
        total++;
      }
    }
    if (length > 0) endPassage(0);
    return total;
  }

  /** Returns where the run is in `#runs`. */
  #addRun(text: string): number {
    const { parts, whole } = wordsOfRun(text);
    // A name of nothing but stop words, such as `toDo`, is one word.
    const words = parts.length === 0 && whole ? [whole] : parts;
    const numbers = words.map((word) => this.#numberOf(word));
    // Boilerplate often differs only in its numbers.
    const digest = /\d/.test(text) ? 0 : fingerprint(text) | 0;
    const run = this.#runs.length;
    this.#runs.push(digest, whole && words === parts ? this.#numberOf(whole) : -1, numbers.length, ...numbers);
    return run;
  }

  #numberOf(word: string): number {
    return this.#numbers.get(word) ?? this.#numbers.set(word, this.#numbers.size).size - 1;
  }

  #note(word: number, position: number): void {
    if (this.#used === this.#occurrences.length) {
      const larger = new Int32Array(2 * this.#used);
      larger.set(this.#occurrences);
      this.#occurrences = larger;
    }
    this.#occurrences[this.#used++] = word;
    this.#occurrences[this.#used++] = position;
  }

  #endPassage(source: BlockText, length: number, digest: number, offset: number): void {
    const { lengths, places, digests, times } = this.#columns;
    lengths.push(length);
    places.push(source[1]);
    digests.push(digest ^ digest >>> 16);
    times.push(Math.max(0, source[2] / 1000));
    this.#origins.push(source[0], offset);
  }

  finish(): Batch {
    const [starts, positions] = encodePositions(this.#occurrences.subarray(0, this.#used), this.#numbers.size);
    const columns = Object.entries(COLUMN_TYPES).map(([name, Type]) => {
      return [name, new Type(this.#columns[name as keyof PassageColumns])];
    });
    return {
      placements: this.#placements,
      columns: Object.fromEntries(columns),
      words: [...this.#numbers.keys()],
      starts,
      positions,
    };
  }
}

function endOfParagraph(text: string, from: number): number {
  return text.indexOf("\n\n", from) + 1 || text.length;
}

function beginsSentence(text: string, at: number): boolean {
  return text[at - 1] === "\n" || (text[at - 2] === "." && text[at - 1] === " ");
}
