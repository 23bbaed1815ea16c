import { runFinder } from "../../core/words/split.ts";

const [OTHER, WORD, SUFFIX] = [0, 1, 2];
const LONGEST_PLAIN_RUN = 100;
/** A slot of the table has the two halves of a run's hash, and its number plus one. */
const SLOT = 3;

/**
 * Finds the same runs as `runFinder`, and gives the number that `numberOf` once gave for each. Nearly all runs are plain
 * ASCII and have been seen before. They are looked up by a 64-bit hash, in a table that fits the processor's cache.
 */
export class RunScanner {
  /** Where the latest run starts and ends. */
  start: number = 0;
  end: number = 0;

  readonly #finder = new RegExp(runFinder().source, "y");
  /** For each ASCII character, whether it is part of a word, or can begin an ending such as `.4` or `++`. */
  readonly #kinds = new Uint8Array(128).map((_, code) => {
    const char = String.fromCharCode(code);
    return /\w/.test(char) ? WORD : ".+#".includes(char) ? SUFFIX : OTHER;
  });
  #table = new Int32Array(SLOT << 10);
  #bits = 10;
  #known = 0;

  constructor(private readonly numberOf: (run: string) => number) {}

  /** The number of the first run at or after `from`, or -1. */
  next(text: string, from: number): number {
    for (let start = from; start < text.length; start++) {
      const end = this.#endOfRun(text, start);
      if (end === start) continue;
      this.start = start;
      this.end = end;
      return this.#lookUp(text, start, end);
    }
    return -1;
  }

  /** `start` itself if no run begins there. */
  #endOfRun(text: string, start: number): number {
    const kinds = this.#kinds;
    let end = start, code = 0;
    const limit = Math.min(text.length, start + LONGEST_PLAIN_RUN);
    while (end < limit && (code = text.charCodeAt(end)) < 128 && kinds[code] === WORD) end++;
    if (code < 128 && (end === start || kinds[code] === OTHER)) return end;
    this.#finder.lastIndex = start;
    return this.#finder.test(text) ? this.#finder.lastIndex : start;
  }

  #lookUp(text: string, start: number, end: number): number {
    let low = 0x811c9dc5 | 0, high = 0x2545f491;
    for (let at = start; at < end; at++) {
      const code = text.charCodeAt(at);
      low = Math.imul(low ^ code, 0x01000193);
      high = Math.imul((high << 13 | high >>> 19) ^ code, 0x9e3779b1);
    }
    const known = this.#table[this.#slotOf(low, high) + 2];
    return known > 0 ? known - 1 : this.#learn(low, high, text.slice(start, end));
  }

  /** Where this hash is in the table, or else the free slot for it. */
  #slotOf(low: number, high: number): number {
    const table = this.#table;
    let slot = (high >>> 32 - this.#bits) * SLOT;
    while (table[slot + 2] > 0 && (table[slot] !== low || table[slot + 1] !== high)) {
      slot = (slot + SLOT) % table.length;
    }
    return slot;
  }

  #learn(low: number, high: number, run: string): number {
    if (++this.#known > 1 << this.#bits - 1) {
      const old = this.#table;
      this.#table = new Int32Array(SLOT << ++this.#bits);
      for (let at = 0; at < old.length; at += SLOT) if (old[at + 2] > 0) this.#put(old[at], old[at + 1], old[at + 2]);
    }
    const number = this.numberOf(run);
    this.#put(low, high, number + 1);
    return number;
  }

  #put(low: number, high: number, value: number): void {
    const slot = this.#slotOf(low, high);
    this.#table[slot] = low;
    this.#table[slot + 1] = high;
    this.#table[slot + 2] = value;
  }
}
