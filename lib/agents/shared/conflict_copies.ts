// Sync tools and file managers name a copy by adding to the original's name: `ID 2`, `ID (conflicted copy)`,
// `ID.sync-conflict-DATE`.
import { statOf } from "../../core/files.ts";
import type { JsonObject } from "../../core/json.ts";
import { fingerprint } from "../../core/text.ts";
import { newReading, type Reading } from "../source.ts";
import { readRecords } from "./records.ts";

/** The session that a file or folder is named after. A UUID with more words after it names a copy. */
export function sessionNamed(stem: string): string {
  return /^([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?:[ .(]|[-_](?:conflict|copy|[A-Z]))/.exec(stem)?.[1] ?? stem;
}

/**
 * For records whose key is only their number in the file. It returns what to add to that key: nothing if the `original`
 * has the same record in the same place, and otherwise a mark made from the record.
 */
export async function differencesFrom(
  original: string | undefined,
  { home }: Reading,
): Promise<(nth: number, record: JsonObject) => string> {
  if (!original || !statOf(original)) return () => "";
  const printOf = (record: JsonObject): number => fingerprint(JSON.stringify(record));
  const prints: number[] = [];
  await readRecords(newReading({ path: original, kind: "file" }, home, () => {}), {
    record: (record) => void prints.push(printOf(record)),
  });
  return (nth, record) => prints[nth] === printOf(record) ? "" : ` ${printOf(record)}`;
}
