// Ranked search, limited to the sessions that the calling agent may see.
import { standInPasses } from "../handoff/search.ts";
import type { Match, Ranked, RankQuery } from "../store/types.ts";
import { bestSessions } from "./best.ts";
import type { Request } from "./request.ts";
import { withheldNote } from "./scope.ts";

export interface Found extends Pick<Ranked, "matches" | "corrections"> {
  /** Says how many more sessions the query would find without the scope, if any. */
  withheld: string | false;
}

/** Sessions out of scope are counted up to this many. */
const MOST_COUNTED = 20;

export async function matchesInScope({ store, scope }: Request, query: RankQuery): Promise<Found> {
  const { others = 0, ...ranked } = await bestSessions(store, {
    ...query,
    ...scope.inside,
    asker: scope.asker,
    countsOthers: scope.withholds ? MOST_COUNTED : 0,
    standInPasses: (log) => scope.hasLogsOf(log) && standInPasses(log, query),
  });
  const matches = ranked.matches.flatMap((match): Match[] => {
    const passages = match.passages.filter(({ place }) => place !== "logs" || scope.hasLogsOf(match.session));
    return passages.length > 0 || match.passages.length === 0 ? [{ ...match, passages }] : [];
  });
  // A correction may come from a log that has just been left out.
  const visible = new Set(matches.flatMap(({ passages }) => passages.flatMap(({ words }) => words)));
  const corrections = ranked.corrections.filter(({ used }) => used.split(" ").every((word) => visible.has(word)));
  return { matches, corrections, withheld: withheldNote(others, "session", others === MOST_COUNTED) };
}
