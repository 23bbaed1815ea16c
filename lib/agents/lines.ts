import { concatBytes } from "../files.ts";

/** A longer line is skipped without being held. */
export const MAX_LINE_BYTES: number = 64 * 1024 * 1024;

const CHUNK_BYTES = 1024 * 1024;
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
  #parts: Uint8Array[] = [];
  #partsSize = 0;

  /** `onLine` gets each line without its newline, or null for one that is too long. It must not keep the bytes. */
  constructor(private readonly onLine: (line: Uint8Array | null) => void) {}

  push(chunk: Uint8Array): void {
    let start = 0;
    for (let end; (end = chunk.indexOf(10, start)) >= 0; start = end + 1) {
      let line: Uint8Array | null = chunk.subarray(start, end);
      const size = this.#partsSize + line.length;
      if (this.#partsSize > 0) {
        line = size > MAX_LINE_BYTES ? null : concatBytes([...this.#parts, line]);
        this.#parts = [];
        this.#partsSize = 0;
      }
      this.consumed += size + 1;
      this.onLine(line);
    }
    if (start === chunk.length) return;
    this.#partsSize += chunk.length - start;
    if (this.#partsSize > MAX_LINE_BYTES) this.#parts = [];
    else this.#parts.push(new Uint8Array(chunk.subarray(start)));
  }

  /** What follows the last newline; nothing if that is too long. */
  rest(): Uint8Array {
    return concatBytes(this.#parts);
  }
}
