import { toBytes } from "../../core/files.ts";
import { fold, isAscii } from "../../core/text.ts";

/** One way to write the word at some position: these bytes, after which the word continues at position `next`. */
interface Spelling {
  bytes: Uint8Array;
  next: number;
}

/**
 * The ranges of characters that fold to others: Latin, Greek, Cyrillic, Armenian, ligatures, and full and half widths.
 */
const FOLDING_RANGES = [[0xa0, 0x24f], [0x370, 0x58f], [0x1e00, 0x1fff], [0xfb00, 0xfb06], [0xff01, 0xff9f]];
/** Bytes are compared with this bit set, which ignores ASCII case. The few false matches that it adds are harmless. */
const SMALL = 0x20;
const HASH_BITS = 18;

/**
 * Finds a word in the bytes of JSON, in any case or Unicode form, escaped or not. It may also report false matches. It
 * samples a few bytes at intervals, which is several times faster than a regular expression.
 */
export class Needle {
  /** For each place in the word, its spellings by their first byte. */
  readonly #spellings: Spelling[][][];
  /** A table with a 1 at the hash of every sample that could come from the word. */
  readonly #samples = new Uint8Array(2 ** HASH_BITS);
  readonly #sampleSize: number;
  /** With samples this far apart, one lies wholly within every occurrence. */
  readonly #stride: number;

  /** `word` is folded, and has no character that JSON must escape. */
  constructor(word: string) {
    const places = spellingsOf(word);
    this.#spellings = places.map((spellings) =>
      Array.from({ length: 256 }, (_, first) => spellings.filter(({ bytes }) => bytes[0] === first))
    );
    const shortest = places.map(() => 0);
    for (let at = places.length - 1; at >= 0; at--) {
      shortest[at] = Math.min(...places[at].map(({ bytes, next }) => bytes.length + (shortest[next] ?? 0)));
    }
    this.#sampleSize = Math.min(shortest[0], shortest[0] < 4 ? 2 : shortest[0] < 6 ? 3 : 4);
    this.#stride = shortest[0] - this.#sampleSize + 1;
    for (const { bytes, next } of places.flat()) {
      for (let at = 0; at < bytes.length; at++) this.#noteSamples(places, [...bytes.subarray(at)], next);
    }
  }

  #noteSamples(places: Spelling[][], start: number[], place: number): void {
    if (start.length >= this.#sampleSize) {
      const sample = start.slice(0, this.#sampleSize).reduceRight((all, byte) => all << 8 | byte, 0);
      this.#samples[hashOf(sample)] = 1;
    } else for (const { bytes, next } of places[place] ?? []) this.#noteSamples(places, [...start, ...bytes], next);
  }

  /** Whether the word occurs in `bytes`. If `accepts` is given, it must also approve the occurrence's start and end. */
  occursIn(bytes: Uint8Array, accepts: (start: number, end: number) => boolean = () => true): boolean {
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const mask = -1 >>> 32 - 8 * this.#sampleSize | 0;
    for (let at = 0; at < bytes.length; at += this.#stride) {
      at = nextSample(view, at, this.#stride, mask, this.#samples);
      for (let start = Math.max(0, at - this.#stride + 1); start <= at; start++) {
        const end = this.#endFrom(bytes, start, 0);
        if (end >= 0 && accepts(start, end)) return true;
      }
    }
    return false;
  }

  /** Matches the word from position `place` on against `text` at `at`. Returns where the match ends, or -1. */
  #endFrom(text: Uint8Array, at: number, place: number): number {
    if (place >= this.#spellings.length) return at;
    const spellings = this.#spellings[place][text[at] | SMALL];
    for (let nth = 0; nth < spellings.length; nth++) {
      const { bytes, next } = spellings[nth];
      let same = 1;
      while (same < bytes.length && (text[at + same] | SMALL) === bytes[same]) same++;
      const end = same === bytes.length ? this.#endFrom(text, at + same, next) : -1;
      if (end >= 0) return end;
    }
    return -1;
  }
}

/** The next offset whose sample could come from the word, or the first that is too near the end to be sampled. */
function nextSample(view: DataView, at: number, stride: number, mask: number, samples: Uint8Array): number {
  const last = view.byteLength - 4;
  while (at <= last && samples[hashOf(view.getInt32(at, true) & mask)] === 0) at += stride;
  return at;
}

function hashOf(sample: number): number {
  return Math.imul(sample | 0x20202020, 0x9e3779b1 | 0) >>> 32 - HASH_BITS;
}

/** The spellings at each place of the decomposed word. A composed letter, a ligature or ß covers several places. */
function spellingsOf(word: string): Spelling[][] {
  const parts = word.normalize("NFD");
  const others = FOLDING_RANGES.flatMap(([first, last]) =>
    Array.from({ length: last - first + 1 }, (_, nth) => String.fromCharCode(first + nth))
  );
  const characters = [...new Set([...word + parts, ...(word + parts).toUpperCase(), ...others])];
  const folded = fold(characters.join("\n")).normalize("NFD").split("\n");
  return Array.from({ length: parts.length }, (_, at) =>
    characters.flatMap((character, nth) => {
      const endsWithin = isAscii(folded[nth]) && folded[nth].startsWith(parts.slice(at));
      if (!endsWithin && !parts.startsWith(folded[nth], at)) return [];
      const next = at + folded[nth].length;
      return inJson(character).map((text) => ({ bytes: toBytes(text).map((byte) => byte | SMALL), next }));
    }));
}

/** A character as it is, escaped, and escaped twice, as in JSON that a string of JSON holds. */
function inJson(character: string): string[] {
  if (isAscii(character)) return /[A-Z]/.test(character) ? [] : [character];
  const escaped = character.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  return [character, escaped, escaped.replaceAll("\\", "\\\\")];
}
