// The archive's folder: one pack per session, ID.kept, and any that were set aside, ID.kept.TIME.
import { unlessMissing } from "../../core/errors.ts";
import { makeDir, namesIn, removePath } from "../../core/files.ts";
import { withLock } from "../../core/lock.ts";
import { archiveDir, fileNameOf, isWindows, withTilde } from "../../core/paths.ts";
import type { Problem } from "../../core/problem.ts";
import type { SessionInfo } from "../../index/refresh/describe.ts";
import { Damage, damageIn, type Pack, readPack } from "./pack.ts";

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

/** The pack in a file, or what is wrong with its header or manifest. */
export function inspect(file: Deno.FsFile): Pack | Damage {
  try {
    return readPack(file);
  } catch (error) {
    if (error instanceof Damage) return error;
    throw error;
  }
}

/** False if anything has written to the file since it was packed. */
export function isSealed(file: Deno.FsFile, { manifest: { sealed = NaN } }: Pack): boolean {
  return file.statSync().mtime?.getTime() === sealed * 1000;
}

/** True if the session's copy has messages that the agent lacks, as after an import. */
export function isOnlyCopy({ id, transcript, updated = 0 }: SessionInfo): boolean {
  using file = openCopy(copyFile(id));
  const pack = file && inspect(file);
  if (!pack) return false;
  return !transcript || (!(pack instanceof Damage) && pack.manifest.updated > updated);
}

/** Checks every copy's header and manifest, and all of a copy that is no longer sealed. */
export async function archiveProblems(): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const path of copyFiles()) {
    using file = openCopy(path);
    if (!file) continue;
    const pack = inspect(file);
    let damage = pack instanceof Damage ? pack : undefined;
    for (const part of pack instanceof Damage || isSealed(file, pack) ? [] : pack.parts) {
      damage ??= await damageIn(part);
    }
    const fix = "star the session again if the agent still has it; else replace the file from a backup, or remove it";
    if (damage) problems.push({ what: damageReport(path, damage), fix });
  }
  return problems;
}

function scratchDir(): string {
  return `${archiveDir()}/.scratch`;
}

/** Runs `action` as the archive's only writer. This needs no free space. */
export function asWriter<T>(action: () => T | Promise<T>): Promise<T> {
  return withLock(archiveDir(), async () => {
    // A writer that was killed has left its folder behind.
    removePath(scratchDir());
    try {
      return await action();
    } finally {
      removePath(scratchDir());
    }
  }, WAIT_SECONDS);
}

/** The same, with an empty folder from which files can be renamed into the archive. */
export function withScratch<T>(action: (scratch: string) => Promise<T>): Promise<T> {
  return asWriter(() => {
    makeDir(scratchDir());
    return action(scratchDir());
  });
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
  await asWriter(() => withAsides(copyFile(id)).forEach(removePath));
}
