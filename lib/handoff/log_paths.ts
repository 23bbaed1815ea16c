import { existingAmong } from "../core/changed_paths.ts";
import { unlessForbidden } from "../core/errors.ts";
import { namesIn, statOf } from "../core/files.ts";
import { repositoriesAround, type Repository } from "../core/repository.ts";
import type { Store } from "../store/store.ts";
import { filesIn, foldersInWorktrees } from "./folders.ts";
import { dirsWithLogs, logsDir } from "./names.ts";

/** Every log, and every folder in which one could appear. `here` is the repository that the user is in. */
export async function pathsOfLogs(store: Store, here: Repository | undefined): Promise<string[]> {
  const repositories = [...here ? [here] : [], ...repositoriesAround([...await store.dirs(), ...dirsWithLogs()])];
  const folders = new Set([
    logsDir(),
    ...namesIn(logsDir()).map((name) => `${logsDir()}/${name}`),
    ...repositories.flatMap((repository) => unlessForbidden(() => foldersInWorktrees(repository)) ?? []),
  ]);
  const files = [...existingAmong([...folders])].flatMap((folder) => unlessForbidden(() => filesIn(folder)) ?? []).map((
    { path },
  ) => path);
  return [...folders, ...files].sort();
}

/** The folders of logs that this repository has in its worktrees. */
export function logFoldersOf(repository: Repository): string[] {
  return unlessForbidden(() => foldersInWorktrees(repository).filter(statOf)) ?? [];
}
