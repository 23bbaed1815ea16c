import { concatBytes, toText } from "../files.ts";

/** A longer line is skipped without being held. */
export const MAX_LINE_BYTES: number = 64 * 1024 * 1024;

const CHUNK_BYTES = 60 * 1024;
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

/** Cuts a stream of chunks into lines of text, in bounded memory. */
export class LineSplitter {
  /** Bytes up to and including the last newline. */
  consumed: number = 0;
  #parts: Uint8Array[] = [];
  #partsSize = 0;

  /** `onLine` gets each line without its newline, or null for one that is too long. */
  constructor(private readonly onLine: (line: string | null) => void) {}

  push(chunk: Uint8Array): void {
    const end = chunk.lastIndexOf(10) + 1;
    if (end > 0) {
      this.consumed += this.#partsSize + end;
      const start = this.#partsSize > 0 ? this.#finishLine(chunk) : 0;
      // Decoding many lines at once is cheap, and strings are searched many times faster than bytes.
      const text = toText(chunk.subarray(start, end));
      for (let from = 0, to; (to = text.indexOf("\n", from)) >= 0; from = to + 1) this.onLine(text.slice(from, to));
    }
    this.#partsSize += chunk.length - end;
    if (this.#partsSize > MAX_LINE_BYTES) this.#parts = [];
    else if (end < chunk.length) this.#parts.push(new Uint8Array(chunk.subarray(end)));
  }

  /** Passes on the line that began in earlier chunks, and returns where the next one starts. */
  #finishLine(chunk: Uint8Array): number {
    const end = chunk.indexOf(10);
    const isTooLong = this.#partsSize + end > MAX_LINE_BYTES;
    const line = isTooLong ? null : toText(concatBytes([...this.#parts, chunk.subarray(0, end)]));
    this.#parts = [];
    this.#partsSize = 0;
    this.onLine(line);
    return end + 1;
  }

  /** What follows the last newline; nothing if that is too long. */
  rest(): Uint8Array {
    return concatBytes(this.#parts);
  }
}
