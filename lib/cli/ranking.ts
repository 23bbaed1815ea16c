import type { Store } from "../store/store.ts";
import type { Ranked, RankQuery } from "../store/types.ts";

/** Ranked search for the words of a command line. It is large, so it is loaded only when it is used. */
export async function bestForWords(store: Store, words: string[], query: Omit<RankQuery, "text">): Promise<Ranked> {
  const { bestSessions, typedQuery } = await import("lib/recall/best.ts");
  return await bestSessions(store, { ...query, text: typedQuery(words) });
}
