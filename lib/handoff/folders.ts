import { existingAmong } from "../core/changed_paths.ts";
import { messageOf, unlessForbidden, unlessMissing, UserError } from "../core/errors.ts";
import {
  appendLine,
  isSymlink,
  makeDir,
  namesIn,
  openPrivate,
  readBytes,
  readText,
  removePath,
  statOf,
  toText,
  writeAtomic,
} from "../core/files.ts";
import { withLock } from "../core/lock.ts";
import { basename, dirname } from "../core/paths.ts";
import { type Repository, worktreesOf } from "../core/repository.ts";
import { trackedIn } from "./git.ts";
import {
  folderNameOf,
  isDraftName,
  logName,
  logsDir,
  noteFile,
  parseLogName,
  rememberRepository,
  startOfFolderName,
} from "./names.ts";

/** Where logs go after `log init --in-repo`, and where 1.0 and the earlier tool kept them. */
export const IN_REPO_FOLDER: string = "docs/session-log";
/**
 * Where the files go when a sandbox allows writing only in the worktree. It is hidden so that site generators skip it.
 */
const SANDBOX_FOLDER = ".xmarks-log";
const LOCK = ".xmarks";

export interface StoredFile {
  folder: string;
  name: string;
  path: string;
}

/**
 * The folders that hold a repository's drafts and logs. A cloned repository can contain symlinks or tracked files at
 * these paths, so each is checked before use.
 */
export class LogFolders {
  /** The folder in which the files belong. */
  readonly home: string;
  /** Other folders in which files may be, until they are moved to `home`. */
  readonly #others: string[];
  readonly #private: string;
  readonly #fallback: string;
  readonly #tracked = new Map<string, (name: string) => boolean>();

  constructor(readonly repository: Repository, inRepo: boolean = false) {
    const { root, mainRoot } = repository;
    this.#private = `${logsDir()}/${folderNameOf(repository)}`;
    this.#fallback = `${root}/${inRepo ? IN_REPO_FOLDER : SANDBOX_FOLDER}`;
    this.home = inRepo ? `${mainRoot}/${IN_REPO_FOLDER}` : this.#private;
    this.#others = [this.#private, ...foldersInWorktrees(repository)].filter((folder) => folder !== this.home);
  }

  /** The regular files of all the folders. Their names are normalised to NFC. */
  files(): StoredFile[] {
    const isUsable = (folder: string): boolean =>
      folder === this.#private || (statOf(folder) !== undefined && !this.#linksTo(folder).some(isSymlink));
    return [this.home, ...this.#others].filter(isUsable).flatMap(filesIn);
  }

  isTracked({ folder, name }: Omit<StoredFile, "path">): boolean {
    if (folder === this.#private) return false;
    if (!this.#tracked.has(folder)) this.#tracked.set(folder, trackedIn(folder));
    return this.#tracked.get(folder)!(name);
  }

  /** The path of `name` in `folder`. Throws if it is a symlink or git tracks it. */
  pathForWriting(folder: string, name: string): string {
    const path = refuseSymlink(`${folder}/${name}`);
    if (!this.isTracked({ folder, name })) return path;
    throw new UserError(`git tracks ${path}, so private text cannot go there; untrack it with git rm --cached`);
  }

  /** Locks `home`, or a folder in the worktree if `home` cannot be written, and runs `action` on that folder. */
  change<T>(action: (folder: string) => T, waitSeconds?: number): Promise<T> {
    let failure: unknown;
    for (const folder of [this.home, this.#fallback]) {
      try {
        this.#prepare(folder);
      } catch (error) {
        // A full disk is no reason to put private text into the worktree.
        if (!/read-only|permission denied|not permitted/i.test(messageOf(error))) throw error;
        failure ??= error;
        continue;
      }
      return withLock(`${folder}/${LOCK}`, async () => {
        if (folder === this.home) await this.#moveHome();
        return action(folder);
      }, waitSeconds);
    }
    throw new UserError(`cannot write in ${this.home}: ${messageOf(failure)}`);
  }

  /** Moves the untracked drafts and logs of the other folders home, if that can be written. */
  async gather(): Promise<void> {
    if (this.strays().length === 0) return;
    try {
      this.#prepare(this.home);
    } catch {
      return;
    }
    await this.change(() => {});
  }

  /** The untracked drafts and logs that are not in `home`. */
  strays(): StoredFile[] {
    return this.files().filter((file) =>
      file.folder !== this.home && (isDraftName(file.name) || parseLogName(file.name)) && !this.isTracked(file)
    );
  }

  async #moveHome(): Promise<void> {
    for (const [folder, files] of Map.groupBy(this.strays(), ({ folder }) => folder)) {
      try {
        refuseSymlink(`${folder}/${LOCK}`);
        refuseSymlink(`${folder}/${LOCK}.lock`);
        await withLock(`${folder}/${LOCK}`, () => files.forEach((file) => this.#move(file)));
        this.#removeIfUnused(folder);
      } catch (error) {
        // A folder that cannot be changed is still read.
        if (!(error instanceof UserError)) throw error;
      }
    }
  }

  #move({ name, path }: StoredFile): void {
    const [bytes, info] = [readBytes(path), statOf(path)];
    if (!bytes || !info) return;
    const text = toText(bytes);
    const textAt = (other: string): string | undefined => readText(`${this.home}/${other}`);
    const log = parseLogName(name);
    // Two worktrees may each have written a log with the same number.
    while (log && (textAt(name) ?? text) !== text) name = logName(log.branch, ++log.number, log.date);
    const target = this.pathForWriting(this.home, name);
    const present = textAt(name);
    if (present === undefined) {
      writeAtomic(target, bytes);
      // The modification time is kept, because the earlier tool's logs record no other time.
      if (info.mtime) Deno.utimeSync(target, info.mtime, info.mtime);
    } else if (!present.includes(text)) writeAtomic(target, `${present.trimEnd()}\n---\n${text}`);
    removePath(path);
  }

  #removeIfUnused(folder: string): void {
    const isOurs = (name: string): boolean =>
      [".gitignore", `${LOCK}.lock`].includes(name) && !this.isTracked({ folder, name });
    if (!namesIn(folder).every(isOurs)) return removePath(`${folder}/${LOCK}.lock`);
    removePath(folder);
    if (folder.endsWith(IN_REPO_FOLDER) && namesIn(dirname(folder)).length === 0) removePath(dirname(folder));
  }

  /** The parts of a folder's path that a clone could have made symlinks. */
  #linksTo(folder: string): string[] {
    return folder === this.#private ? [] : folder.endsWith(IN_REPO_FOLDER) ? [dirname(folder), folder] : [folder];
  }

  #prepare(folder: string): void {
    this.#linksTo(folder).forEach(refuseSymlink);
    makeDir(dirname(folder), folder === this.#private ? 0o700 : 0o777);
    makeDir(folder);
    refuseSymlink(`${folder}/${LOCK}`);
    openPrivate(refuseSymlink(`${folder}/${LOCK}.lock`), { write: true, create: true }).close();
    rememberRepository(this.repository, basename(this.#private));
    if (folder === this.#private) return;
    const rules = readText(refuseSymlink(`${folder}/.gitignore`))?.split(/\r?\n/) ?? [];
    const isIgnored = rules.findLast((rule) => rule === "*" || /^!(?!\/?\.git(?:ignore|keep)$)/.test(rule)) === "*";
    if (!isIgnored) appendLine(this.pathForWriting(folder, ".gitignore"), "*");
  }
}

/** The places inside a repository's worktrees where its logs may lie. */
export function foldersInWorktrees(repository: Repository): string[] {
  const inRepo = new Set([repository.mainRoot, repository.root].map((top) => `${top}/${IN_REPO_FOLDER}`));
  return [...inRepo, ...worktreesOf(repository).map((top) => `${top}/${SANDBOX_FOLDER}`)];
}

/** Leaves out the repositories that surely have no logs. This is far quicker than opening the `LogFolders` of each. */
export function withPossibleLogs(repositories: Repository[]): Repository[] {
  const signs = repositories.map(({ root, mainRoot, commonDir }) => [
    noteFile(commonDir),
    `${commonDir}/worktrees`,
    ...[...new Set([root, mainRoot])].flatMap((top) => [`${top}/${IN_REPO_FOLDER}`, `${top}/${SANDBOX_FOLDER}`]),
  ]);
  const existing = existingAmong(signs.flat());
  const starts = new Set(unlessForbidden(() => namesIn(logsDir()))?.map((name) => name.replace(/[^-]*$/, "")));
  return repositories.filter(({ commonDir }, at) =>
    signs[at].some((path) => existing.has(path)) || starts.has(startOfFolderName(commonDir))
  );
}

export function filesIn(folder: string): StoredFile[] {
  return (unlessMissing(() => [...Deno.readDirSync(folder)]) ?? []).filter(({ isFile }) => isFile)
    .map(({ name }) => ({ folder, name: name.normalize(), path: `${folder}/${name}` }));
}

/** Runs `action` while nothing else writes in the folder. */
export function withFolderLock<T>(folder: string, action: () => T): Promise<T> {
  return withLock(`${folder}/${LOCK}`, action);
}

/** A file's text with the line ends and spaces that the formats expect, whichever editor saved it. */
export function readStored({ path }: StoredFile): string {
  return (readText(path) ?? "").replace(/\r\n?/g, "\n").replaceAll("\u00a0", " ");
}

function refuseSymlink(path: string): string {
  if (!isSymlink(path)) return path;
  throw new UserError(`${path} is a symlink, and handoff logs are never written through one; remove it`);
}
