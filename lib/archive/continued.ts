// Compressing is most of the cost of keeping. So when a file has only grown, its earlier gzip is copied without the
// ending, and the new bytes are compressed and put after it. The result is ordinary gzip.
import { concatBytes } from "../core/files.ts";
import type { Chunks, Compressor, PackedPart, Part } from "../marks/kept/pack.ts";
import { slice } from "./parts.ts";

const GZIP_HEADER = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff];
/** An empty last block. After it come the CRC-32 and the size of the content, in four bytes each. */
const LAST_BLOCK = [3, 0];
const ENDING_BYTES = LAST_BLOCK.length + 8;
/** Each piece is compressed by itself, which costs little space at this size. */
const PIECE_BYTES = 1024 * 1024;

/** True if the kept file is sound and can be continued, and `now` begins with all of it. Nothing is decompressed. */
export async function isStartOf(kept: PackedPart, now: Part): Promise<boolean> {
  if (kept.checksum === undefined) return false;
  const start = await measure(slice(now.content(), 0, kept.size));
  return start.size === kept.size && start.crc === contentCrc(kept) &&
    (await measure(kept.gzip(0, kept.packed))).crc === kept.checksum;
}

/** Writes gzip that can be continued. `starts` gives the kept file with which a part begins, if any. */
export function continuing(starts: Map<Part, PackedPart>): Compressor {
  return async (part, write) => {
    const { constants, crc32, deflateRawSync } = await import("node:zlib");
    const start = starts.get(part);
    let [size, crc, checksum] = [start?.size ?? 0, start ? contentCrc(start) : 0, 0];
    const put = (bytes: Uint8Array): void => {
      checksum = crc32(bytes, checksum);
      write(bytes);
    };
    for (const bytes of start?.gzip(0, start.packed - ENDING_BYTES) ?? [Uint8Array.from(GZIP_HEADER)]) put(bytes);
    for await (const piece of inPieces(slice(part.content(), size))) {
      size += piece.length;
      crc = crc32(piece, crc);
      // This ends on a whole byte, and leaves the stream open.
      put(deflateRawSync(piece, { finishFlush: constants.Z_SYNC_FLUSH }));
    }
    put(Uint8Array.of(...LAST_BLOCK, ...littleEndian(crc), ...littleEndian(size)));
    return { size, checksum };
  };
}

function contentCrc({ gzip, packed }: PackedPart): number {
  const [bytes] = gzip(packed - 8, 4);
  return new DataView(bytes.buffer).getUint32(0, true);
}

function littleEndian(number: number): number[] {
  return [0, 8, 16, 24].map((shift) => (number >>> shift) & 0xff);
}

async function measure(chunks: Chunks): Promise<{ size: number; crc: number }> {
  const { crc32 } = await import("node:zlib");
  let [size, crc] = [0, 0];
  for await (const chunk of chunks) {
    size += chunk.length;
    if (chunk.length > 0) crc = crc32(chunk, crc);
  }
  return { size, crc };
}

async function* inPieces(chunks: Chunks): AsyncGenerator<Uint8Array> {
  let held: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    // The source may reuse its buffer.
    held.push(new Uint8Array(chunk));
    size += chunk.length;
    if (size < PIECE_BYTES) continue;
    yield concatBytes(held);
    [held, size] = [[], 0];
  }
  if (size > 0) yield concatBytes(held);
}
