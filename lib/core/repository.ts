import { existingAmong } from "./changed_paths.ts";
import { unlessForbidden } from "./errors.ts";
import { namesIn, readText, statOf } from "./files.ts";
import { absolute, basename, dirname, realPath } from "./paths.ts";

/**
 * The folders of a git checkout. They are read from git's files, since starting git takes longer than most commands.
 */
export interface Repository {
  /** The top of this worktree. */
  root: string;
  /** This worktree's git directory, which holds its HEAD. */
  gitDir: string;
  /** The git directory that all worktrees share. */
  commonDir: string;
  /** The top of the main worktree. In a bare repository it equals `root`. */
  mainRoot: string;
}

/** The repository that `dir` is in, if any. */
export function findRepository(dir: string): Repository | undefined {
  return repositoryAt(dir) ?? (dirname(dir) === dir ? undefined : findRepository(dirname(dir)));
}

/** The repository of each of many directories. One that we may not read has none. */
export function findRepositories(dirs: string[]): (Repository | undefined)[] {
  const parents = new Map<string, string>();
  for (const start of dirs) {
    for (let dir = start; !parents.has(dir); dir = parents.get(dir)!) parents.set(dir, dirname(dir));
  }
  const dotGits = existingAmong(Array.from(parents.keys(), (dir) => `${dir}/.git`));
  const found = new Map<string, Repository | undefined>();
  const find = (dir: string): Repository | undefined => {
    if (found.has(dir)) return found.get(dir);
    const own = dotGits.has(`${dir}/.git`) ? repositoryAt(dir) : undefined;
    return found.set(dir, own ?? (parents.get(dir) === dir ? undefined : find(parents.get(dir)!))).get(dir);
  };
  return dirs.map((dir) => unlessForbidden(() => find(dir)));
}

function repositoryAt(root: string): Repository | undefined {
  const dotGit = `${root}/.git`;
  const info = statOf(dotGit);
  const pointer = info?.isFile ? readText(dotGit)?.match(/^gitdir: (.*)/)?.[1] : undefined;
  const gitDir = pointer ? absolute(pointer, root) : dotGit;
  if (!info || !statOf(`${gitDir}/HEAD`)) return undefined;
  const ownDir = realPath(absolute(gitDir));
  // Only a linked worktree names another git directory, and its own is never called .git.
  const shared = basename(ownDir) === ".git" ? undefined : readText(`${gitDir}/commondir`)?.trim();
  const commonDir = shared ? realPath(absolute(shared, gitDir)) : ownDir;
  return { root, gitDir, commonDir, mainRoot: basename(commonDir) === ".git" ? dirname(commonDir) : root };
}

/** The tops of all worktrees, also of those that were deleted but not yet pruned. */
export function worktreesOf({ root, mainRoot, commonDir }: Repository): string[] {
  const linked = namesIn(`${commonDir}/worktrees`).flatMap((name) => {
    const folder = `${commonDir}/worktrees/${name}`;
    const dotGit = readText(`${folder}/gitdir`)?.trim();
    return dotGit ? [dirname(absolute(dotGit, folder))] : [];
  });
  return [...new Set([mainRoot, root, ...linked])];
}

/** The repositories that these directories are in, each once. Directories that we may not read are skipped. */
export function repositoriesAround(dirs: string[]): Repository[] {
  const found = findRepositories(dirs).filter((repository) => repository !== undefined);
  return [...Map.groupBy(found, ({ commonDir }) => commonDir).values()].map(([first]) => first);
}

/** An id for a repository on this disk that stays the same when its folder is renamed. */
export function identityOfRepository({ commonDir }: Repository): string | undefined {
  const info = statOf(commonDir);
  // The inode alone is not enough, because that of a removed folder is soon reused.
  return info?.ino && info.birthtime ? `${info.ino}@${info.birthtime.getTime()}` : undefined;
}

/** One form for all ways to write a remote's address, such as `github.com/me/shop`, without any credentials. */
export function remoteName(address: string): string {
  return address.trim().replace(/^[\w+]+:\/\//, "").replace(/^[^/]*@/, "").replace(/:(?:\d+\/)?/, "/")
    .replace(/(?:\.git)?\/?$/, "").toLowerCase();
}

/** The names by which a session may have recorded this repository: its id on this disk and the address of `origin`. */
export function namesOfRepository(repository: Repository): string[] {
  const addresses = readText(`${repository.commonDir}/config`)?.matchAll(/^\s*\[remote "origin"\][^[]*?\burl *=(.+)/gm);
  return [identityOfRepository(repository) ?? [], ...Array.from(addresses ?? [], ([, url]) => remoteName(url))].flat();
}
