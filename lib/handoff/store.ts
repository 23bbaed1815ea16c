import { messageOf, unlessMissing, UserError } from "../errors.ts";
import { appendLine, isSymlink, makeDir, openPrivate, readText } from "../files.ts";
import { withLock } from "../lock.ts";
import { dirname } from "../paths.ts";
import type { Repository } from "../repository.ts";
import { warn } from "../warnings.ts";
import { trackedIn } from "./git.ts";

export const LOG_FOLDER: string = "docs/session-log";

export interface StoredFile {
  folder: string;
  name: string;
  path: string;
}

/** A repository's drafts and logs. A clone can ship any of these paths, so none is used without a look at it. */
export class Store {
  /**
   * The main worktree's folder, then this worktree's. The second holds what the earlier tool wrote there, and what
   * was written from a sandbox that cannot reach the first.
   */
  readonly folders: string[];
  readonly #tracked = new Map<string, (name: string) => boolean>();

  constructor(readonly repository: Repository) {
    this.folders = [...new Set([repository.mainRoot, repository.root])].map((root) => `${root}/${LOG_FOLDER}`);
  }

  /** The regular files, with their names in composed form. */
  files(): StoredFile[] {
    return this.folders.flatMap((folder) => {
      const entries = unlessMissing(() => [...Deno.readDirSync(folder)]) ?? [];
      const link = entries.length > 0 && [dirname(folder), folder].find(isSymlink);
      if (link) warn(`${link} is a symlink, so no log is read from it`);
      return entries.filter(({ isFile }) => isFile && !link)
        .map(({ name }) => ({ folder, name: name.normalize(), path: `${folder}/${name}` }));
    });
  }

  isTracked({ folder, name }: Omit<StoredFile, "path">): boolean {
    if (!this.#tracked.has(folder)) this.#tracked.set(folder, trackedIn(folder));
    return this.#tracked.get(folder)!(name);
  }

  /** The path of a file that may be written. */
  pathForWriting(folder: string, name: string): string {
    const path = refuseSymlink(`${folder}/${name}`);
    if (!this.isTracked({ folder, name })) return path;
    throw new UserError(`git tracks ${path}, so private text cannot go there; untrack it with git rm --cached`);
  }

  /** Runs `action` on the first folder that can be written, which is then private and locked. */
  change<T>(action: (folder: string) => T, waitSeconds?: number): Promise<T> {
    let failure: unknown;
    for (const folder of this.folders) {
      try {
        this.#prepare(folder);
      } catch (error) {
        if (error instanceof UserError) throw error;
        failure ??= error;
        continue;
      }
      return withLock(`${folder}/.xmarks`, () => action(folder), waitSeconds);
    }
    throw new UserError(`cannot write in ${this.folders[0]}: ${messageOf(failure)}`);
  }

  #prepare(folder: string): void {
    makeDir(refuseSymlink(dirname(folder)), 0o777);
    makeDir(refuseSymlink(folder));
    const rules = readText(refuseSymlink(`${folder}/.gitignore`))?.split(/\r?\n/) ?? [];
    const isPrivate = rules.findLast((rule) => rule === "*" || /^!(?!\/?\.git(?:ignore|keep)$)/.test(rule)) === "*";
    if (!isPrivate) appendLine(this.pathForWriting(folder, ".gitignore"), "*");
    refuseSymlink(`${folder}/.xmarks`);
    openPrivate(refuseSymlink(`${folder}/.xmarks.lock`), { write: true, create: true }).close();
  }
}

/** A file's text with the line ends and spaces that the formats expect, whichever editor saved it. */
export function readStored({ path }: StoredFile): string {
  return (readText(path) ?? "").replace(/\r\n?/g, "\n").replaceAll("\u00a0", " ");
}

function refuseSymlink(path: string): string {
  if (!isSymlink(path)) return path;
  throw new UserError(`${path} is a symlink, and handoff logs are never written through one; remove it`);
}
