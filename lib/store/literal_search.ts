import type { Pattern } from "../core/pattern.ts";
import { fetchTexts, type Hit, mergeHits, search, type SearchedTable } from "../index/query/search.ts";
import type { Filter } from "../index/query/where.ts";
import { type Access, masked } from "./access.ts";
import { unlessHidden } from "./command_filter.ts";

export type Place = SearchedTable | "notes";

/** The part of the Store that finds exactly what was typed. */
export class LiteralSearch {
  constructor(private readonly access: Access) {}

  /** One hit for each session, by the time of its earliest match. Only the last `limit` are given. */
  async hits(
    pattern: Pattern,
    places: Place[],
    { limit, others = [], ...filter }: Filter & { limit?: number; others?: Hit[] },
  ): Promise<{ hits: Hit[]; total: number }> {
    const hides = places.includes("commands") ? await this.access.commandFilter() : undefined;
    const depth = places.includes("replies") || places.includes("commands") ? "everything" : "sessions";
    return this.access.ask({ depth }, (index) => {
      const found = places.flatMap((place) =>
        search(index, place === "commands" && hides ? unlessHidden(pattern, hides) : pattern, place, filter)
      );
      const all = mergeHits([...found, ...others.map((hit) => ({ ...hit }))]);
      const hits = all.slice(Math.max(0, all.length - (limit ?? Infinity)));
      fetchTexts(index, hits);
      masked(hits.filter(({ isClean }) => !isClean));
      return { hits, total: all.length };
    });
  }
}
