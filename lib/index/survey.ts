import { indexFile } from "../paths.ts";
import { Index } from "./database.ts";
import { type Need, staleEntries, TOP } from "./freshness.ts";
import { premisesHold } from "./premises.ts";
import { hasOurSchema } from "./schema.ts";

/** What a look at the disk found, as of one state of the index. */
export interface Survey {
  generation: string | undefined;
  stale: number[];
  isCurrent: boolean;
}

/** Compares the index with the disk, and writes nothing. */
export function survey(index: Index, need: Need): Survey {
  let stale = staleEntries(index, need);
  if (need.depth === "ids" && stale.some((id) => id !== TOP)) {
    stale = staleEntries(index, { ...need, depth: "sessions" });
  }
  return { generation: index.meta("generation"), stale, isCurrent: stale.length === 0 && premisesHold(index) };
}

/** Answers `ask` if the index is current and sound as it stands. This needs none of the agents' code. */
export async function askIfCurrent<T>(need: Need, ask: (index: Index) => T): Promise<T | undefined> {
  let index: Index | undefined;
  try {
    index = await Index.open(indexFile(), true);
    index.exec("BEGIN");
    return hasOurSchema(index) && staleEntries(index, need).length === 0 && premisesHold(index)
      ? ask(index)
      : undefined;
  } catch {
    return undefined;
  } finally {
    index?.close();
  }
}
