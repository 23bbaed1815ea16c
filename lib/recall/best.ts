// Ranked search over all that the Store has, and the handoff logs. `xf`, the picker, `show` and agents all come here.
import { unlessForbidden } from "../core/errors.ts";
import { workingDirIfAny } from "../core/paths.ts";
import { findRepository, worktreesOf } from "../core/repository.ts";
import type { Store } from "../store/store.ts";
import type { Depth, Ranked, RankQuery } from "../store/types.ts";

/** With a `depth` of `none`, nothing is checked on disk: the picker has just done that. */
export async function bestSessions(
  store: Store,
  { depth = "everything", ...query }: RankQuery & { depth?: Depth },
): Promise<Ranked> {
  return await store.ranking.best({ nearDirs: nearDirs(), ...query }, depth, undefined);
}

/** Brings all that a search needs up to date. */
export async function prepareRanking(store: Store): Promise<void> {
  await store.ranking.prepare(undefined);
}

/** The worktrees of the repository that the user is in, else the directory. */
function nearDirs(): string[] {
  const dir = workingDirIfAny();
  const repository = dir ? unlessForbidden(() => findRepository(dir)) : undefined;
  return repository ? worktreesOf(repository) : dir ? [dir] : [];
}
