// The archive's folder. A session's kept copy is ID.kept. Beside it may be earlier copies: ID.kept.superseded.TIME,
// which the agent's own file has replaced and which is erased in time, and ID.kept.TIME, which is set aside for good.
import { messageOf, unlessMissing } from "../../core/errors.ts";
import { appendLine, inheritOwner, namesIn, readText, removePath, statOf } from "../../core/files.ts";
import { archiveDir, dataDir, fileNameOf, isWindows, sessionsFile, withTilde } from "../../core/paths.ts";
import { type Session, sessionKey, type SessionName } from "../../core/session.ts";
import { readRow } from "../rows.ts";
import { Damage, type Manifest, type Pack, readPack } from "./pack.ts";
import { asWriter, removeAbandonedWork } from "./writers.ts";

const SUFFIX = ".kept";

/** If another agent's session of the same id has the plain name, the agent's name is added. */
export function copyFile({ tool, id }: SessionName): string {
  const [plain, qualified] = ["", `@${tool}`].map((suffix) => `${archiveDir()}/${fileNameOf(id)}${suffix}${SUFFIX}`);
  if (statOf(qualified)) return qualified;
  return tool && (manifestAt(plain)?.tool ?? tool) !== tool ? qualified : plain;
}

/** Undefined if there is no such copy, or if it is damaged. */
export function manifestAt(path: string): Manifest | undefined {
  using file = openCopy(path);
  return soundPack(file)?.manifest;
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

/** The pack in a file that may be missing or damaged. */
export function soundPack(file: Deno.FsFile | undefined): Pack | undefined {
  const pack = file && inspect(file);
  return pack instanceof Damage ? undefined : pack;
}

/** False if anything has written to the file since it was packed. */
export function isSealed(file: Deno.FsFile, { manifest: { sealed = NaN } }: Pack): boolean {
  return file.statSync().mtime?.getTime() === sealed * 1000;
}

/** True if the session's copy has messages that the agent lacks, as after an import. */
export function isOnlyCopy(session: Session): boolean {
  if (!statOf(copyFile(session))) return false;
  return !session.transcript || (manifestAt(copyFile(session))?.updated ?? 0) > (session.updated ?? 0);
}

export function isDiskFull(error: unknown): boolean {
  return /no space left|not enough space|quota exceeded/i.test(messageOf(error));
}

/** Makes a finished pack the kept copy at `path`. The caller holds the session's lock. */
export function commit(pack: string, path: string): void {
  Deno.renameSync(pack, path);
  if (isWindows) return;
  const folder = Deno.openSync(archiveDir());
  try {
    folder.syncSync();
  } finally {
    folder.close();
  }
}

export interface EarlierCopy {
  path: string;
  /** The path of the kept copy that replaced it. */
  of: string;
  time: number;
  isSuperseded: boolean;
}

/** Oldest first. */
export function earlierCopies(): EarlierCopy[] {
  return namesIn(archiveDir()).flatMap((name) => {
    const [, of, superseded, time] = /^(.*\.kept)(\.superseded)?\.(\d+)$/.exec(name) ?? [];
    if (!of) return [];
    return {
      path: `${archiveDir()}/${name}`,
      of: `${archiveDir()}/${of}`,
      time: Number(time),
      isSuperseded: !!superseded,
    };
  }).sort((a, b) => a.time - b.time);
}

/** The name for a new earlier copy of the one at `path`. */
export function earlierPath(path: string, isSuperseded: boolean): string {
  return `${path}${isSuperseded ? ".superseded" : ""}.${Date.now()}`;
}

/**
 * Saves the copy at `path` as an earlier one, because the next will lack some of it. The caller holds the session's
 * lock.
 */
export function saveEarlierCopy(path: string, isSuperseded: boolean): string {
  const earlier = earlierPath(path, isSuperseded);
  Deno.copyFileSync(path, earlier);
  inheritOwner(earlier);
  return earlier;
}

/** The earlier copies and then the copy at `path`, whether or not that exists. */
export function withEarlierCopies(path: string, earlier: EarlierCopy[] = earlierCopies()): string[] {
  return [...earlier.filter(({ of }) => of === path).map((copy) => copy.path), path];
}

/** Erases all that the archive has of a session, also what a writer is packing right now. */
export async function eraseCopies(session: SessionName): Promise<void> {
  await asWriter(session.id, () => withEarlierCopies(copyFile(session)).forEach(removePath));
  // An import that was killed may have packed it.
  await removeAbandonedWork();
  setStarMark(session, false);
}

function starMarkFile(session: SessionName): string {
  return `${dataDir()}/starred/${fileNameOf(sessionKey(session))}`;
}

/** Marks a copy as starred apart from sessions.jsonl, which a variable may put where another command cannot see it. */
export function setStarMark(session: SessionName, starred: boolean): void {
  if (!starred) removePath(starMarkFile(session));
  else if (!statOf(starMarkFile(session))) appendLine(starMarkFile(session), sessionsFile());
}

/** True if the session was starred in a sessions.jsonl that this process does not see. */
export function isStarredElsewhere(session: SessionName): boolean {
  const rows = readText(starMarkFile(session))?.trim();
  return rows !== undefined && (rows !== sessionsFile() || !readRow(session));
}
