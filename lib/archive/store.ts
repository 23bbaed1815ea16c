// The archive's folder: one pack per session, ID.kept, and any that were set aside, ID.kept.TIME.
import { unlessMissing } from "../errors.ts";
import { makePrivateDir, namesIn, removePath } from "../files.ts";
import { withLock } from "../lock.ts";
import { archiveDir, fileNameOf, isWindows, withTilde } from "../paths.ts";
import { Damage, type Pack, readPack, verify } from "./pack.ts";

const SUFFIX = ".kept";
/** Long enough for another process to pack a session of gigabytes at low priority. */
const WAIT_SECONDS = 600;

export function copyFile(id: string): string {
  return `${archiveDir()}/${fileNameOf(id)}${SUFFIX}`;
}

export function copyFiles(): string[] {
  return namesIn(archiveDir()).filter((name) => name.endsWith(SUFFIX)).map((name) => `${archiveDir()}/${name}`);
}

/** Undefined if there is no such file. */
export function openCopy(path: string): Deno.FsFile | undefined {
  return unlessMissing(() => Deno.openSync(path));
}

export function damageReport(path: string, damage: Damage): string {
  return `the kept copy ${withTilde(path)} is damaged: ${damage.message}`;
}

/** The pack in a file, or what is wrong with it. `thorough` also reads every part. */
export async function inspect(file: Deno.FsFile, thorough: boolean): Promise<Pack | Damage> {
  try {
    const pack = readPack(file);
    for (const part of thorough ? pack.parts : []) await verify(part);
    return pack;
  } catch (error) {
    if (error instanceof Damage) return error;
    throw error;
  }
}

/** Reads the whole archive, and gives a sentence for each copy that is damaged. */
export async function damagedCopies(): Promise<string[]> {
  const reports = [];
  for (const path of copyFiles()) {
    using file = openCopy(path);
    const found = file && await inspect(file, true);
    if (found instanceof Damage) reports.push(damageReport(path, found));
  }
  return reports;
}

/** Runs `action` as the archive's only writer, with an empty folder from which files can be renamed into it. */
export function withArchive<T>(action: (scratch: string) => T | Promise<T>): Promise<T> {
  const scratch = `${archiveDir()}/.scratch`;
  return withLock(archiveDir(), async () => {
    // A writer that was killed has left its folder behind.
    removePath(scratch);
    try {
      makePrivateDir(scratch);
      return await action(scratch);
    } finally {
      removePath(scratch);
    }
  }, WAIT_SECONDS);
}

/** Makes a finished pack the session's copy. The caller is the writer. */
export function commit(pack: string, id: string): void {
  Deno.renameSync(pack, copyFile(id));
  if (isWindows) return;
  using folder = Deno.openSync(archiveDir());
  folder.syncSync();
}

/** Saves the present copy under another name, because the next will lack some of it. The caller is the writer. */
export function setAside(id: string): string {
  const path = `${copyFile(id)}.${Date.now()}`;
  Deno.copyFileSync(copyFile(id), path);
  return path;
}

/** A copy and those that were set aside for it, given the names in the archive. */
export function withAsides(path: string, names: string[] = namesIn(archiveDir())): string[] {
  const asides = names.map((name) => `${archiveDir()}/${name}`)
    .filter((other) => other.startsWith(`${path}.`) && /^\d+$/.test(other.slice(path.length + 1)));
  return [...asides, path];
}

/** Erases all that the archive has of a session, also what a writer is packing right now. */
export async function eraseCopy(id: string): Promise<void> {
  if (namesIn(archiveDir()).length === 0) return;
  await withArchive(() => withAsides(copyFile(id)).forEach(removePath));
}
