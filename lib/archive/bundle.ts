// A bundle is packs, one after another, and a last line that tells a whole bundle from one that was cut off.
import { UserError } from "../core/errors.ts";
import { bytesAt, makeDir, toText, writeAll } from "../core/files.ts";
import { dataDir } from "../core/paths.ts";
import { sessionKey } from "../core/session.ts";
import { Damage, type Pack, PACK_START, readPack } from "../marks/kept/pack.ts";
import { belongsTo, keepingOf } from "./parts.ts";

export const BUNDLE_END: string = "xmarks-end\n";

export const MAX_SESSIONS: number = 1000;
const MAX_FILES = 100_000;
const MAX_GIB = 4;
export const MAX_BYTES: number = MAX_GIB * 2 ** 30;
export const SESSION_ID: RegExp = /^[A-Za-z0-9][\w.-]{0,127}$/;

/** Counts the packs of one bundle against its limits. */
export class Limits {
  #sessions = 0;
  #files = 0;
  #bytes = 0;

  add({ parts }: Pack): void {
    this.#files += parts.length;
    this.#bytes += parts.reduce((sum, { size }) => sum + size, 0);
    if (++this.#sessions > MAX_SESSIONS || this.#files > MAX_FILES || this.#bytes > MAX_BYTES) throw tooLarge();
  }
}

function tooLarge(): UserError {
  return new UserError(`a bundle holds at most ${MAX_SESSIONS} sessions, ${MAX_FILES} files and ${MAX_GIB} GiB`);
}

/** Opens a temporary file and removes its name, so that nothing is left even if this process is killed. */
export function namelessFile(): Deno.FsFile {
  makeDir(dataDir());
  const path = Deno.makeTempFileSync({ dir: dataDir(), prefix: "import-" });
  const file = Deno.openSync(path, { read: true, write: true });
  Deno.removeSync(path);
  return file;
}

/** Copies all of the input into a nameless file. */
export function spool(input: { readSync(buffer: Uint8Array): number | null }): Deno.FsFile {
  const file = namelessFile();
  const buffer = new Uint8Array(256 * 1024);
  for (let size, total = 0; (size = input.readSync(buffer)) !== null;) {
    if ((total += size) > MAX_BYTES) throw tooLarge();
    writeAll(file, buffer.subarray(0, size));
  }
  return file;
}

/**
 * The packs of a bundle, with every id and path checked, since it may come from anywhere. Their parts are not yet
 * verified.
 */
export async function readBundle(file: Deno.FsFile): Promise<Pack[]> {
  const textAt = (offset: number, length: number): string => toText(bytesAt(file, offset, length));
  if (textAt(0, PACK_START.length) !== PACK_START) {
    const cause = file.statSync().size === 0 ? "is empty" : "is not a bundle";
    throw new UserError(`the input ${cause}; it must be the exact output of xmarks export`);
  }
  const packs = new Map<string, Pack>();
  const limits = new Limits();
  for (let offset = 0; textAt(offset, BUNDLE_END.length + 1) !== BUNDLE_END;) {
    if (offset + BUNDLE_END.length > file.statSync().size) throw new Damage("it is cut short");
    const pack = readPack(file, offset);
    limits.add(pack);
    await checkNames(pack);
    if (packs.has(sessionKey(pack.manifest))) throw new Damage(`it holds ${pack.manifest.id} twice`);
    packs.set(sessionKey(pack.manifest), pack);
    offset = pack.end;
  }
  return [...packs.values()];
}

export async function checkNames({ manifest: { id, tool }, parts }: Pack): Promise<void> {
  if (!SESSION_ID.test(id)) throw new UserError(`${JSON.stringify(id)} cannot be the id of a session`);
  const keeping = await keepingOf(tool);
  const foreign = parts.find(({ path }) => !belongsTo(keeping, path, id));
  if (foreign) throw new UserError(`${JSON.stringify(foreign.path)} cannot be a file of session ${id}`);
  if (new Set(parts.map(({ path }) => path)).size < parts.length) throw new Damage(`it holds a file of ${id} twice`);
  if (!parts.some(({ path, ancestor }) => !ancestor && keeping.isTranscript(path))) {
    throw new Damage(`it holds no transcript of ${id}`);
  }
}
