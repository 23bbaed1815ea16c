// Ranked search as an agent may have it.
import { standInPasses } from "../handoff/search.ts";
import type { Match, Ranked, RankQuery } from "../store/types.ts";
import { bestSessions } from "./best.ts";
import type { Request } from "./request.ts";
import { withheldNote } from "./scope.ts";

/** Sessions out of scope are counted up to this many. */
const MOST_COUNTED = 10;
/** They count if they reach this share of the best score in scope. */
const LEAST_SHARE = 0.15;

export async function matchesInScope(
  { store, scope }: Request,
  query: RankQuery,
): Promise<Pick<Ranked, "matches" | "corrections">> {
  const ranked = await bestSessions(store, {
    ...query,
    ...scope.inside,
    asker: scope.asker,
    standInPasses: (log) => scope.hasLogsOf(log) && standInPasses(log, query),
  });
  const matches = ranked.matches.flatMap((match): Match[] => {
    const passages = match.passages.filter(({ place }) => place !== "logs" || scope.hasLogsOf(match.session));
    return passages.length > 0 || match.passages.length === 0 ? [{ ...match, passages }] : [];
  });
  const visible = new Set(matches.flatMap(({ passages }) => passages.flatMap(({ words }) => words)));
  const corrections = ranked.corrections.filter(({ used }) => used.split(" ").every((word) => visible.has(word)));
  return { matches, corrections };
}

/** Says how many more sessions the query would find without the scope. */
export async function withheldMatches(
  { store, scope }: Request,
  query: RankQuery,
  [best]: Match[],
): Promise<string | false> {
  if (!scope.withholds || query.keys) return false;
  // Only reading a passage shows that a hit is inside a secret, which must not be counted.
  const { matches } = await bestSessions(store, {
    ...query,
    ...scope.outside,
    limit: MOST_COUNTED,
    passages: 1,
    depth: "none",
    standInPasses: () => false,
  });
  const count = matches.filter(({ score }) => score >= LEAST_SHARE * (best?.score ?? 0)).length;
  return withheldNote(count, "session", count === MOST_COUNTED);
}
