import { indexFile } from "../core/paths.ts";
import { Index } from "./db/database.ts";
import { hasOurSchema } from "./db/schema.ts";
import { premisesHold } from "./premises.ts";
import { type Need, staleEntries } from "./refresh/survey.ts";

/** What a look at the disk found, as of one state of the index. */
export interface Survey {
  generation: string | undefined;
  stale: number[];
  isCurrent: boolean;
}

/** Compares the index with the disk, and writes nothing. */
export function survey(index: Index, need: Need): Survey {
  let stale = staleEntries(index, need);
  if (need.depth === "ids" && showsActivity(index, stale)) stale = staleEntries(index, { ...need, depth: "sessions" });
  return { generation: index.meta("generation"), stale, isCurrent: stale.length === 0 && premisesHold(index) };
}

/** True if any of the entries is an agent's: only those have a home. */
function showsActivity(index: Index, entries: number[]): boolean {
  const query = "SELECT 1 FROM entries WHERE id IN (SELECT value FROM json_each(?)) AND home <> '' LIMIT 1";
  return entries.length > 0 && index.value(query, JSON.stringify(entries)) === 1;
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
