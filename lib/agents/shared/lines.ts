import { concatBytes } from "../../core/files.ts";
import { Line } from "./line.ts";

/** A longer line is skipped without being held. */
const MAX_LINE_BYTES = 64 * 1024 * 1024;

const CHUNK_BYTES = 256 * 1024;
const MOST_SPARE_BYTES = 8 * 1024 * 1024;
const [NEWLINE, BRACE, QUOTE] = [0x0a, 0x7b, 0x22];
const TOP_BITS = 0x80808080 | 0;
// Fresh memory for each file would cost more than reading it.
let spareChunk: Uint8Array | undefined;
let spareWindow: Uint8Array | undefined;

/** A file's bytes from `offset` on. Each chunk is overwritten by the next. */
export function* fileChunks(path: string, offset: number): Generator<Uint8Array> {
  const file = Deno.openSync(path);
  const buffer = spareChunk ?? new Uint8Array(CHUNK_BYTES);
  spareChunk = undefined;
  try {
    if (offset > 0) file.seekSync(offset, Deno.SeekMode.Start);
    for (let size; (size = file.readSync(buffer));) yield buffer.subarray(0, size);
  } finally {
    spareChunk = buffer;
    file.close();
  }
}

/** Cuts a stream of chunks into lines, in bounded memory. */
export class LineSplitter {
  /** Bytes up to and including the last newline. */
  consumed: number = 0;
  readonly #line = new Line();
  /** The length of the unfinished line, which is at the front of the line's bytes unless it is too long. */
  #begun = 0;

  /** `onLine` gets each line without its newline, or null for one that is too long. */
  constructor(private readonly onLine: (line: Line | null) => void) {
    this.#line.bytes = spareWindow ?? new Uint8Array(2 * CHUNK_BYTES);
    spareWindow = undefined;
  }

  push(chunk: Uint8Array): void {
    const line = this.#line;
    const held = this.#held();
    const end = held + chunk.length;
    if (end > line.bytes.length) line.bytes = concatBytes([line.bytes, new Uint8Array(end)]);
    line.bytes.set(chunk, held);
    this.#split(held, end);
    this.#begun += end - Math.max(held, line.start);
    if (this.#held() === 0) line.objects = [];
    else if (line.start > 0) {
      line.bytes.copyWithin(0, line.start, end);
      line.objects = line.objects.map((at) => at - line.start);
    }
    line.start = 0;
  }

  #held(): number {
    return this.#begun > MAX_LINE_BYTES ? 0 : this.#begun;
  }

  #split(from: number, end: number): void {
    const line = this.#line;
    const words = new Int32Array(line.bytes.buffer, 0, end >> 2);
    // The chunk before may have ended between the two characters of `{"`.
    for (let at = Math.max(0, from - 1); (at = scanLine(line, words, at, end)) < end; at++) {
      const length = line.start > 0 ? at - line.start : this.#begun + at - from;
      this.consumed += length + 1;
      this.#begun = 0;
      line.end = at;
      this.onLine(length > MAX_LINE_BYTES ? null : line);
      line.start = at + 1;
      line.objects = [];
    }
  }

  /** Gives what follows the last newline, or nothing if that is too long. No more can be pushed. */
  finish(): Uint8Array {
    const { bytes } = this.#line;
    if (bytes.length <= MOST_SPARE_BYTES) spareWindow = bytes;
    return bytes.slice(0, this.#held());
  }
}

/** Notes the line's objects from `at` on. Returns where its newline is, or `end`. */
function scanLine({ bytes, start, objects }: Line, words: Int32Array, at: number, end: number): number {
  for (; at < end; at++) {
    if ((at & 3) === 0) at = firstMarkedWord(words, at >> 2) << 2;
    if (bytes[at] === NEWLINE) return at;
    if (bytes[at] === BRACE && at + 1 < end && bytes[at + 1] === QUOTE && at > start) objects.push(at);
  }
  return end;
}

/** Skips words that hold neither a newline nor `{`. Every byte of a first index passes through here. */
function firstMarkedWord(words: Int32Array, at: number): number {
  const end = words.length | 0;
  while (
    at + 4 <= end &&
    ((marks(words[at]) | marks(words[at + 1]) | marks(words[at + 2]) | marks(words[at + 3])) & TOP_BITS) === 0
  ) at += 4;
  while (at < end && (marks(words[at]) & TOP_BITS) === 0) at++;
  return at;
}

/** Sets the top bit of a byte that is `{`, or at most a newline: only these have to borrow in the subtraction. */
function marks(word: number): number {
  return (word - 0x0b0b0b0b | (word ^ 0x7b7b7b7b) - 0x01010101) & ~word;
}
