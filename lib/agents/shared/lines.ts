import { concatBytes } from "../../core/files.ts";
import { Line } from "./line.ts";

/** A longer line is skipped without being held. */
const MAX_LINE_BYTES = 64 * 1024 * 1024;

const CHUNK_BYTES = 256 * 1024;
const [NEWLINE, BRACE, QUOTE] = [0x0a, 0x7b, 0x22];
const TOP_BITS = 0x80808080 | 0;
let spareChunk: Uint8Array | undefined;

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
  #parts: Uint8Array[] = [];
  #partsSize = 0;

  /** `onLine` gets each line without its newline, or null for one that is too long. */
  constructor(private readonly onLine: (line: Line | null) => void) {}

  push(chunk: Uint8Array): void {
    const end = chunk.lastIndexOf(NEWLINE) + 1;
    if (end > 0) {
      this.consumed += this.#partsSize + end;
      this.#split(chunk.subarray(this.#partsSize > 0 ? this.#finishLine(chunk) : 0, end));
    }
    this.#partsSize += chunk.length - end;
    if (this.#partsSize > MAX_LINE_BYTES) this.#parts = [];
    else if (end < chunk.length) this.#parts.push(new Uint8Array(chunk.subarray(end)));
  }

  /** Passes on the line that began in earlier chunks, and returns where the next one starts. */
  #finishLine(chunk: Uint8Array): number {
    const end = chunk.indexOf(NEWLINE);
    if (this.#partsSize + end > MAX_LINE_BYTES) this.onLine(null);
    else this.#split(concatBytes([...this.#parts, chunk.subarray(0, end + 1)]));
    this.#parts = [];
    this.#partsSize = 0;
    return end + 1;
  }

  #split(wholeLines: Uint8Array): void {
    const { buffer, byteOffset, length } = wholeLines;
    const line = this.#line;
    const bytes = line.bytes = new Uint8Array(buffer, 0, byteOffset + length);
    const words = new Int32Array(buffer, 0, bytes.length >> 2);
    line.start = byteOffset;
    for (let at = byteOffset; at < bytes.length; at++) {
      if ((at & 3) === 0) at = firstMarkedWord(words, at >> 2) << 2;
      if (bytes[at] === NEWLINE) {
        line.end = at;
        this.onLine(line);
        line.start = at + 1;
        line.objects = [];
      } else if (bytes[at] === BRACE && bytes[at + 1] === QUOTE && at > line.start) line.objects.push(at);
    }
  }

  /** What follows the last newline; nothing if that is too long. */
  rest(): Uint8Array {
    return concatBytes(this.#parts);
  }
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
