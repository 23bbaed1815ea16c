import { findProgram } from "../../core/processes.ts";

const FRAME_MAGIC = 0xfd2fb528;
const SKIPPABLE_MAGIC = 0x184d2a5;

/** The content of a .zst file. Throws rather than give only a part. */
export async function* zstdChunks(path: string): AsyncGenerator<Uint8Array> {
  const frames = findFrames(path);
  if (/^2\.[0-8]\./.test(Deno.version.deno)) return yield* withZstdProgram(path);
  const [{ createZstdDecompress }, { createReadStream }] = await Promise.all([import("node:zlib"), import("node:fs")]);
  for (const { start, end } of frames) {
    const decoder = createZstdDecompress();
    createReadStream(path, { start, end: end - 1 }).on("error", (error) => decoder.destroy(error)).pipe(decoder);
    yield* decoder;
  }
}

/** Deno before 2.9 has no working zstd of its own. */
async function* withZstdProgram(path: string): AsyncGenerator<Uint8Array> {
  const program = findProgram("zstd");
  if (!program) throw new Error("this build reads .zst files through the zstd program; install it, then reindex");
  const child = new Deno.Command(program, { args: ["-dc", "--", path], stdout: "piped", stderr: "null" }).spawn();
  yield* child.stdout;
  if (!(await child.status).success) throw new Error("the compressed data is damaged");
}

/** The decoder stops without a word at a cut or at a second frame, so the frames are measured first (RFC 8878). */
function findFrames(path: string): { start: number; end: number }[] {
  const file = Deno.openSync(path);
  try {
    const { size } = file.statSync();
    const view = new DataView(new ArrayBuffer(4));
    const numberAt = (at: number): number => {
      if (at >= size) throw new Error("the compressed file is cut short");
      view.setUint32(0, 0);
      file.seekSync(at, Deno.SeekMode.Start);
      file.readSync(new Uint8Array(view.buffer));
      return view.getUint32(0, true);
    };
    const frames = [];
    for (let at = 0; at < size;) {
      const start = at;
      const magic = numberAt(at);
      if (magic >>> 4 === SKIPPABLE_MAGIC) {
        at += 8 + numberAt(at + 4);
        continue;
      }
      if (magic !== FRAME_MAGIC) throw new Error("it is not zstd data");
      const flags = numberAt(at + 4) & 0xff;
      const singleSegment = flags >> 5 & 1;
      at += 5 + (1 - singleSegment) + [0, 1, 2, 4][flags & 3] + [singleSegment, 2, 4, 8][flags >> 6];
      for (let isLast = false; !isLast;) {
        const block = numberAt(at) & 0xffffff;
        const isOneRepeatedByte = (block >> 1 & 3) === 1;
        isLast = (block & 1) === 1;
        at += 3 + (isOneRepeatedByte ? 1 : block >> 3);
      }
      const checksumBytes = flags & 4;
      at += checksumBytes;
      numberAt(at - 1);
      frames.push({ start, end: at });
    }
    return frames;
  } finally {
    file.close();
  }
}
