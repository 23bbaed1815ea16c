// A pack is one session in one file: a header line of fixed width, each of its files as gzip, and a JSON manifest.
// gzip's own checksum covers the files, and the header's covers the manifest.
import { messageOf, UserError } from "../../core/errors.ts";
import { bytesAt, openPrivate, toBytes, toText, writeAll } from "../../core/files.ts";
import { asArray, asInteger, asObject, asText, type JsonObject, parseObject } from "../../core/json.ts";
import { fingerprint } from "../../core/text.ts";

export type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** One file of a session, wherever its bytes are: on disk, in a kept copy or in a bundle. */
export interface Part {
  /** Relative to the agent's home. */
  path: string;
  /** It belongs to a session that this one was forked from. */
  ancestor?: boolean;
  /** When the file was created, which tells a fork from its parent. */
  born?: number;
  /** Throws, at the latest after the last chunk, if the bytes are damaged. */
  content(): Chunks;
}

/** What a pack says of its session. */
export interface Manifest {
  id: string;
  tool: string;
  /** With the user's home directory written as `~`. */
  home: string;
  /** The time of the last message. */
  updated: number;
  /** Some agents record these three outside the transcript. */
  dir?: string;
  name?: string;
  title?: string;
  /** Only in the archive: a stamp of the agent's files as they were packed. An imported copy has none. */
  signature?: number;
  /** Only in the archive: true if everything in it came from the agent's files, and nothing from an earlier copy. */
  spare?: boolean;
  /**
   * Only in the archive: true if the agent's files decided what it holds. In a copy made by 1.0, an earlier copy could
   * win over them.
   */
  followsAgent?: boolean;
  /** Only in the archive: the signature of the agent's files that this copy is to replace. */
  overrules?: number;
  /**
   * Only in the archive: the modification time that the pack was given, in seconds. Another time shows that something
   * wrote to it.
   */
  sealed?: number;
  /** Only in a bundle: the star, the note and whatever else travels with the session. */
  carried?: JsonObject;
}

/** A session's files as one machine or one copy has them. */
export interface Version {
  manifest: Manifest;
  parts: Part[];
}

export interface PackedPart extends Part {
  size: number;
  /** The size of its gzip. */
  packed: number;
  /** The CRC-32 of its gzip. Only gzip that can be continued has one. */
  checksum?: number;
  /** A stretch of its gzip. */
  gzip(start: number, length: number): Iterable<Uint8Array>;
}

/** Passes a part to `write` as gzip. */
export type Compressor = (
  part: Part,
  write: (bytes: Uint8Array) => void,
) => Promise<Pick<PackedPart, "size" | "checksum">>;

export interface Pack {
  manifest: Manifest;
  parts: PackedPart[];
  /** The offset just past it. */
  end: number;
}

/** Thrown if a pack's bytes are not those that were written. */
export class Damage extends UserError {}

/** What a pack of any version begins with. */
export const PACK_START: string = "xmarks-session";
const MAGIC = `${PACK_START} 1`;
const HEADER_BYTES = headerOf(0, 0, 0).length;
const MAX_MANIFEST_BYTES = 16 * 1024 * 1024;
/** Small, because gzip data can grow a thousandfold before its size can be checked. */
const PACKED_CHUNK_BYTES = 16 * 1024;
const COPIED_CHUNK_BYTES = 256 * 1024;

function headerOf(...numbers: [bodyBytes: number, manifestBytes: number, checksum: number]): string {
  return `${MAGIC} ${numbers.map((number) => String(number).padStart(16, "0")).join(" ")}\n`;
}

/** Writes a new pack at `path`, through to the disk. */
export async function writePack(path: string, manifest: Manifest, parts: Part[], compress?: Compressor): Promise<void> {
  using file = openPrivate(path, { write: true, createNew: true });
  await packInto(file, manifest, parts, compress);
  if (manifest.sealed) file.utimeSync(manifest.sealed, manifest.sealed);
  file.syncSync();
}

/** Fills an empty file with a pack. */
export async function packInto(
  file: Deno.FsFile,
  manifest: Manifest,
  parts: Part[],
  compress: Compressor = compressWhole,
): Promise<void> {
  writeAll(file, headerOf(0, 0, 0));
  const files = [];
  for (const part of parts) {
    let packed = 0;
    const { size, checksum } = await compress(part, (bytes) => {
      writeAll(file, bytes);
      packed += bytes.length;
    });
    files.push({ path: part.path, ancestor: part.ancestor, born: part.born, size, packed, checksum });
  }
  const text = JSON.stringify({ ...manifest, files });
  const bytes = toBytes(text);
  writeAll(file, bytes);
  file.seekSync(0, Deno.SeekMode.Start);
  writeAll(file, headerOf(files.reduce((sum, { packed }) => sum + packed, 0), bytes.length, fingerprint(text)));
}

async function compressWhole(part: Part, write: (bytes: Uint8Array) => void): Promise<{ size: number }> {
  let size = 0;
  async function* counted(): AsyncGenerator<Uint8Array> {
    for await (const chunk of part.content()) {
      size += chunk.length;
      // The source may reuse its buffer while the compressor still holds this.
      yield new Uint8Array(chunk);
    }
  }
  for await (const bytes of through(counted(), new CompressionStream("gzip"))) write(bytes);
  return { size };
}

/** Reads the manifest of the pack at `start`. Its parts can be read for as long as the file is open. */
export function readPack(file: Deno.FsFile, start: number = 0): Pack {
  const header = toText(bytesAt(file, start, HEADER_BYTES));
  const [bodyBytes, manifestBytes, checksum] = header.slice(MAGIC.length + 1).split(" ").map(Number);
  const isHeader = header === headerOf(bodyBytes, manifestBytes, checksum) && /( \d{16}){3}\n$/.test(header);
  if (!isHeader || manifestBytes > MAX_MANIFEST_BYTES) throw new Damage("its header is not one that xmarks writes");
  let offset = start + HEADER_BYTES;
  const bodyEnd = offset + bodyBytes;
  if (bodyEnd + manifestBytes > file.statSync().size) throw new Damage("it is cut short");
  const text = toText(bytesAt(file, bodyEnd, manifestBytes));
  const fields = fingerprint(text) === checksum ? parseObject(text) : undefined;
  if (!fields) throw new Damage("its manifest does not match its checksum");

  const parts = asArray(fields.files).map(asObject).map((listed): PackedPart => {
    const [path, size, packed] = [required(asText(listed.path)), count(listed.size), count(listed.packed)];
    const at = offset;
    offset += packed;
    const content = (): Chunks => unpacked(rangeOf(file, at, packed), path, size);
    const gzip: PackedPart["gzip"] = (from, length) => rangeOf(file, at + from, length, COPIED_CHUNK_BYTES);
    const [born, checksum] = [asInteger(listed.born), asInteger(listed.checksum)];
    return { path, size, packed, checksum, ancestor: listed.ancestor === true || undefined, born, content, gzip };
  });
  required(offset === bodyEnd);
  return { manifest: manifestOf(fields), parts, end: bodyEnd + manifestBytes };
}

/** Reads all of a part, and gives what is wrong with it. */
export async function damageIn(part: Part): Promise<Damage | undefined> {
  try {
    for await (const _chunk of part.content());
  } catch (error) {
    if (error instanceof Damage) return error;
    throw error;
  }
}

export function manifestOf(fields: JsonObject): Manifest {
  return {
    id: required(asText(fields.id)),
    tool: required(asText(fields.tool)),
    home: required(asText(fields.home)),
    updated: asInteger(fields.updated) ?? 0,
    dir: asText(fields.dir),
    name: asText(fields.name),
    title: asText(fields.title),
    signature: asInteger(fields.signature),
    spare: fields.spare === true,
    followsAgent: fields.followsAgent === true,
    overrules: asInteger(fields.overrules),
    sealed: asInteger(fields.sealed),
    carried: asObject(fields.carried),
  };
}

function required<T>(value: T | undefined | false): T {
  if (value === undefined || value === false) throw new Damage("its manifest is not one that xmarks writes");
  return value;
}

function count(value: unknown): number {
  return required(Number(asInteger(value)) >= 0 && Number(value));
}

async function* unpacked(packed: Chunks, path: string, size: number): AsyncGenerator<Uint8Array> {
  let left = size;
  try {
    for await (const chunk of through(packed, new DecompressionStream("gzip"))) {
      if ((left -= chunk.length) < 0) break;
      yield chunk;
    }
  } catch (error) {
    throw new Damage(`${path}: ${messageOf(error)}`);
  }
  if (left !== 0) throw new Damage(`${path} does not have the size that the manifest gives`);
}

export function through(chunks: Chunks, transform: CompressionStream | DecompressionStream): AsyncIterable<Uint8Array> {
  return ReadableStream.from(chunks as AsyncIterable<BufferSource>).pipeThrough(transform);
}

/** A stretch of a file, in pieces. Several can be read from one file at once. */
export function* rangeOf(
  file: Deno.FsFile,
  start: number,
  length: number,
  chunkBytes: number = PACKED_CHUNK_BYTES,
): Generator<Uint8Array> {
  for (let done = 0; done < length; done += chunkBytes) {
    yield bytesAt(file, start + done, Math.min(chunkBytes, length - done));
  }
}
