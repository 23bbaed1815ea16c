import type { Pattern } from "../core/pattern.ts";
import {
  fetchTexts,
  type Hit,
  mergeHits,
  type SearchedTable,
  searchNotes,
  searchTables,
} from "../index/query/search.ts";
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
      const searches = places.filter((place) => place !== "notes").map((table): [SearchedTable, Pattern] => [
        table,
        table === "commands" && hides ? unlessHidden(pattern, hides) : pattern,
      ]);
      const inNotes = places.includes("notes") ? searchNotes(index, pattern, filter) : [];
      const all = mergeHits([
        ...searchTables(index, searches, filter),
        ...inNotes,
        ...others.map((hit) => ({ ...hit })),
      ]);
      const hits = all.slice(Math.max(0, all.length - (limit ?? Infinity)));
      fetchTexts(index, hits);
      return { hits: masked(hits), total: all.length };
    });
  }
}
