// Ranked search over sessions and handoff logs. `xf`, the picker, `show` and the agents' tools all use it.
import { unlessForbidden } from "../core/errors.ts";
import { statOf } from "../core/files.ts";
import { wordsFile, workingDirIfAny } from "../core/paths.ts";
import { findRepository, type Repository, worktreesOf } from "../core/repository.ts";
import { logFoldersOf, pathsOfLogs } from "../handoff/log_paths.ts";
import { allLogTexts, standInPasses } from "../handoff/search.ts";
import { RankedSearch } from "../store/ranked_search.ts";
import type { Store } from "../store/store.ts";
import type { Depth, Logs, Ranked, RankQuery } from "../store/types.ts";

export { typedQuery } from "../core/words/query.ts";

/** Runs a ranked search. A `depth` of `none` skips the check for changed files, which the picker has already made. */
export function bestSessions(
  store: Store,
  { depth = "everything", ...query }: RankQuery & { depth?: Depth },
): Promise<Ranked> {
  const here = whereUserIs();
  const nearDirs = here.repository ? worktreesOf(here.repository) : here.dir ? [here.dir] : [];
  return store.part(RankedSearch).best(
    { nearDirs, standInPasses: (standIn) => standInPasses(standIn, query), ...query },
    depth,
    depth === "none" ? undefined : logsOf(store, here),
  );
}

/** Brings all that a search needs up to date. */
export function prepareRanking(store: Store): Promise<void> {
  return store.part(RankedSearch).prepare(logsOf(store, whereUserIs()));
}

/** Updates the word index if one exists, so that it does not keep words that were removed from a session. */
export async function keepRankingCurrent(store: Store): Promise<void> {
  if (statOf(wordsFile())) await prepareRanking(store);
}

function whereUserIs(): { dir?: string; repository?: Repository } {
  const dir = workingDirIfAny();
  return { dir, repository: dir ? unlessForbidden(() => findRepository(dir)) : undefined };
}

function logsOf(store: Store, { dir, repository }: ReturnType<typeof whereUserIs>): Logs {
  return {
    nearby: repository ? logFoldersOf(repository) : [],
    paths: () => pathsOfLogs(store, repository),
    hiddenAuthors: async () => [...await store.goneIds()],
    texts: () => allLogTexts(store, dir),
  };
}
