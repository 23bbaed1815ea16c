// Ranked search over all that the Store has, and the handoff logs. `xf`, the picker, `show` and agents all come here.
import { unlessForbidden } from "../core/errors.ts";
import { workingDirIfAny } from "../core/paths.ts";
import { findRepository, worktreesOf } from "../core/repository.ts";
import { allLogTexts, logsStamp, standInPasses } from "../handoff/search.ts";
import type { Logs } from "../store/ranked_search.ts";
import type { Store } from "../store/store.ts";
import type { Depth, Ranked, RankQuery } from "../store/types.ts";

/** With a `depth` of `none`, nothing is checked on disk: the picker has just done that. */
export async function bestSessions(
  store: Store,
  { depth = "everything", ...query }: RankQuery & { depth?: Depth },
): Promise<Ranked> {
  return await store.ranking.best(
    { nearDirs: nearDirs(), standInPasses: (standIn) => standInPasses(standIn, query), ...query },
    depth,
    depth === "none" ? undefined : await logsOf(store),
  );
}

/** Brings all that a search needs up to date. */
export async function prepareRanking(store: Store): Promise<void> {
  await store.ranking.prepare(await logsOf(store));
}

async function logsOf(store: Store): Promise<Logs> {
  const here = workingDirIfAny();
  // The look at the disk that the search needs comes first, so that the logs need none of their own.
  await store.check("everything");
  return { stamp: await logsStamp(store, here), texts: () => allLogTexts(store, here) };
}

/** The worktrees of the repository that the user is in, else the directory. */
function nearDirs(): string[] {
  const dir = workingDirIfAny();
  const repository = dir ? unlessForbidden(() => findRepository(dir)) : undefined;
  return repository ? worktreesOf(repository) : dir ? [dir] : [];
}
