import { workingDir } from "../../core/paths.ts";
import { findRepository } from "../../core/repository.ts";
import { Repositories } from "../../store/repositories.ts";
import type { Store } from "../../store/store.ts";
import type { Filter } from "../../store/types.ts";

/** This repository's worktrees, else this directory. */
export async function dirsHere(store: Store): Promise<string[]> {
  const repository = findRepository(workingDir());
  return repository ? await store.part(Repositories).worktreesOf(repository) : [workingDir()];
}

/** What `--here` asks for. It leaves out the sessions of another repository that was once at this one's path. */
export async function filterHere(store: Store): Promise<Pick<Filter, "dirs" | "among">> {
  const repository = findRepository(workingDir());
  const keys = repository ? await store.part(Repositories).sessionsOfPredecessors(repository) : [];
  return { dirs: await dirsHere(store), among: keys.length > 0 ? { homes: [], keys, isInverted: true } : undefined };
}
