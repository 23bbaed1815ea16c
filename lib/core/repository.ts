import { unlessForbidden } from "./errors.ts";
import { namesIn, readText, statOf } from "./files.ts";
import { absolute, basename, dirname, realPath } from "./paths.ts";

/** Where git keeps a checkout, found from its files: starting git would cost more than a whole command. */
export interface Repository {
  /** The top of this worktree. */
  root: string;
  /** This worktree's git directory, which holds its HEAD. */
  gitDir: string;
  /** The git directory that all worktrees share. */
  commonDir: string;
  /** The top of the main worktree; this one's if the repository is bare. */
  mainRoot: string;
}

/** `seen` spares a search through many directories the look at their common parents. */
export function findRepository(dir: string, seen?: Map<string, Repository | undefined>): Repository | undefined {
  if (seen?.has(dir)) return seen.get(dir);
  const found = repositoryAt(dir) ?? (dirname(dir) === dir ? undefined : findRepository(dirname(dir), seen));
  seen?.set(dir, found);
  return found;
}

function repositoryAt(root: string): Repository | undefined {
  const dotGit = `${root}/.git`;
  const info = statOf(dotGit);
  const pointer = info?.isFile ? readText(dotGit)?.match(/^gitdir: (.*)/)?.[1] : undefined;
  const gitDir = pointer ? absolute(pointer, root) : dotGit;
  if (!info || !statOf(`${gitDir}/HEAD`)) return undefined;
  const commonDir = realPath(absolute(readText(`${gitDir}/commondir`)?.trim() ?? ".", gitDir));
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

/** Each repository that one of these directories is in, once. A directory that is closed to us is passed over. */
export function repositoriesAround(dirs: string[]): Repository[] {
  const seen = new Map<string, Repository | undefined>();
  const found = dirs.flatMap((dir) => unlessForbidden(() => findRepository(dir, seen)) ?? []);
  return [...Map.groupBy(found, ({ commonDir }) => commonDir).values()].map(([first]) => first);
}

/** Stands for a repository on this disk, whatever its folder is called. */
export function identityOfRepository({ commonDir }: Repository): string | undefined {
  const info = statOf(commonDir);
  // The number of a removed folder is soon given to another.
  return info?.ino && info.birthtime ? `${info.ino}@${info.birthtime.getTime()}` : undefined;
}

/** One form for all ways to write a remote's address, such as `github.com/me/shop`, without any credentials. */
export function remoteName(address: string): string {
  return address.trim().replace(/^[\w+]+:\/\//, "").replace(/^[^/]*@/, "").replace(/:(?:\d+\/)?/, "/")
    .replace(/(?:\.git)?\/?$/, "").toLowerCase();
}

/** All that a session may have recorded of this repository: its identity and its remotes. */
export function namesOfRepository(repository: Repository): string[] {
  const addresses = readText(`${repository.commonDir}/config`)?.matchAll(/^\s*\[remote "origin"\][^[]*?\burl *=(.+)/gm);
  return [identityOfRepository(repository) ?? [], ...Array.from(addresses ?? [], ([, url]) => remoteName(url))].flat();
}
