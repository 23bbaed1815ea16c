import { messageOf, unlessMissing, UserError } from "./errors.ts";
import { absolute, dirname, isWindows } from "./paths.ts";

const encoder = new TextEncoder();
const decoder = new TextDecoder();

export function toBytes(data: string | Uint8Array): Uint8Array {
  return typeof data === "string" ? encoder.encode(data) : data;
}

/** UTF-8 as text, without a byte order mark. */
export function toText(bytes: Uint8Array): string {
  return decoder.decode(bytes);
}

export function concatBytes(parts: Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(parts.reduce((size, part) => size + part.length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}

/** Undefined when the file does not exist. */
export function readBytes(path: string): Uint8Array | undefined {
  return unlessMissing(() => Deno.readFileSync(path));
}

/** Undefined when the file does not exist. */
export function readText(path: string): string | undefined {
  const bytes = readBytes(path);
  return bytes && toText(bytes);
}

/** Undefined when the path does not exist or cannot be reached. Follows symlinks. */
export function statOf(path: string): Deno.FileInfo | undefined {
  try {
    return Deno.statSync(path);
  } catch {
    return undefined;
  }
}

/** The path's creation time, or else its inode. It changes when a folder is deleted and made again. */
export function birthOf(path: string): number {
  const info = statOf(path);
  return info?.birthtime?.getTime() ?? info?.ino ?? 0;
}

/** The names in a folder, sorted; none when it does not exist. */
export function namesIn(folder: string): string[] {
  return (unlessMissing(() => Array.from(Deno.readDirSync(folder), (entry) => entry.name)) ?? []).sort();
}

/** Gives `path` the owner of `model`. Under sudo, a new file would otherwise belong to root and lock the user out. */
export function inheritOwner(path: string, model: string = dirname(path)): void {
  const owner = Deno.uid() === 0 ? statOf(model) : undefined;
  if (!owner?.uid) return;
  try {
    Deno.chownSync(path, owner.uid, owner.gid);
  } catch {
    // Some file systems have no owners, or do not trust root.
  }
}

/** Makes a folder and any that are missing above it. */
export function makeDir(path: string, mode: number = 0o700): void {
  if (statOf(path)?.isDirectory) return;
  if (dirname(path) !== path) makeDir(dirname(path), mode);
  Deno.mkdirSync(path, { recursive: true, mode });
  inheritOwner(path);
}

/** Opens a file that may have to be created, readable by its owner alone. */
export function openPrivate(path: string, options: Deno.OpenOptions): Deno.FsFile {
  const isNew = Deno.uid() === 0 && !statOf(path) && !isSymlink(path);
  const file = Deno.openSync(path, { ...options, mode: 0o600 });
  if (isNew) inheritOwner(path);
  return file;
}

/** Removes a file or a whole folder, if it exists. */
export function removePath(path: string): void {
  unlessMissing(() => Deno.removeSync(path, { recursive: true }));
}

/** Writes all of `data`, which may take several calls of `writeSync`. */
export function writeAll(target: { writeSync(bytes: Uint8Array): number }, data: string | Uint8Array): void {
  const bytes = toBytes(data);
  for (let written = 0; written < bytes.length;) written += target.writeSync(bytes.subarray(written));
}

export function isSymlink(path: string): boolean {
  return unlessMissing(() => Deno.lstatSync(path))?.isSymlink ?? false;
}

/** Where a chain of symlinks ends, even if nothing is there yet. */
export function linkTarget(path: string): string {
  for (let hops = 0; hops < 40; hops++) {
    if (!isSymlink(path)) return path;
    path = absolute(Deno.readLinkSync(path), Deno.realPathSync(dirname(path)));
  }
  throw new UserError(`cannot follow ${path}: its symlinks form a loop`);
}

/**
 * Replaces a file so that a crash or a full disk leaves either the old or the new content. A symlink stays a symlink.
 * Pass `"keep"` as the mode to keep the file's present one.
 *
 * The caller must hold the file's lock. That lets the temporary file have a fixed name, so crashes do not pile them up.
 */
export function writeAtomic(
  path: string,
  data: string | Uint8Array | Uint8Array[],
  mode: number | "keep" = 0o600,
): void {
  const target = linkTarget(path);
  const temporary = `${target}.xmarks-new`;
  try {
    makeDir(dirname(target));
    unlessMissing(() => Deno.removeSync(temporary));
    const file = openPrivate(temporary, { write: true, createNew: true });
    try {
      inheritOwner(temporary, target);
      for (const part of Array.isArray(data) ? data : [data]) writeAll(file, part);
      file.syncSync();
    } finally {
      file.close();
    }
    if (!isWindows) Deno.chmodSync(temporary, mode === "keep" ? (statOf(target)?.mode ?? 0o600) & 0o7777 : mode);
    Deno.renameSync(temporary, target);
  } catch (error) {
    if (statOf(temporary)) Deno.removeSync(temporary);
    throw new UserError(`cannot write ${path}, which is unchanged: ${messageOf(error)}`);
  }
}

/** Appends one line in a single write. If the file's last line was cut short, it starts a new line first. */
export function appendLine(path: string, line: string): void {
  const open = (): Deno.FsFile => openPrivate(path, { read: true, append: true, create: true });
  const file = unlessMissing(open) ?? (makeDir(dirname(path)), open());
  try {
    const { size, mode } = file.statSync();
    const last = new Uint8Array([10]);
    if (size > 0) {
      file.seekSync(size - 1, Deno.SeekMode.Start);
      file.readSync(last);
    }
    // The earlier tools left their files readable by everyone.
    if (!isWindows && (mode ?? 0) & 0o077) Deno.chmodSync(path, 0o600);
    writeAll(file, `${last[0] === 10 ? "" : "\n"}${line}\n`);
  } finally {
    file.close();
  }
}

/** Reads `source` to its end. Throws if it holds more than `maxBytes`. */
export function readAll(source: { readSync(buffer: Uint8Array): number | null }, maxBytes: number): Uint8Array {
  const parts: Uint8Array[] = [];
  const buffer = new Uint8Array(64 * 1024);
  for (let size, total = 0; (size = source.readSync(buffer)) !== null;) {
    if ((total += size) > maxBytes) throw new UserError(`the input is larger than ${maxBytes / 2 ** 20} MiB`);
    parts.push(buffer.slice(0, size));
  }
  return concatBytes(parts);
}

/** Reads `length` bytes from the offset `start`, or fewer if the file ends first. */
export function bytesAt(file: Deno.FsFile, start: number, length: number): Uint8Array {
  const bytes = new Uint8Array(length);
  let done = 0;
  file.seekSync(start, Deno.SeekMode.Start);
  for (let size; done < length && (size = file.readSync(bytes.subarray(done)));) done += size;
  return bytes.subarray(0, done);
}
