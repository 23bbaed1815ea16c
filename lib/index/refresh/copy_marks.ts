import { asText } from "../../core/json.ts";
import { nameOfKey } from "../../core/session.ts";
import { settledStamp } from "../../core/stamps.ts";
import { zoneOffsets } from "../../core/time.ts";
import { deletedRecords, Deletions } from "../../marks/deletions.ts";
import { readRows } from "../../marks/rows.ts";
import type { Index } from "../db/database.ts";
import { EVENT_TABLES, fileOf } from "../db/schema.ts";
import { Changes } from "./changes.ts";
import { type MirroredMarks, mirroredMarks, stampsOfMarks } from "./mirrored_marks.ts";
import { forgetFile } from "./read_file.ts";

/** Copies changed rows and deletions into the index. `reread` are the files that a deletion or its undoing concerns. */
export function copyMarks(index: Index): { changes: Changes; reread: number[] } {
  const earlier = mirroredMarks(index);
  const wereDeleted = new Deletions(JSON.parse(index.meta("deleted") ?? "[]"));
  if (earlier.stamps === stampsOfMarks()) return { changes: new Changes(wereDeleted), reread: [] };

  const [stamps, zone] = [stampsOfMarks(settledStamp), zoneOffsets()];
  const changes = new Changes(new Deletions());
  const unreadable = copyRows(index, changes, zone === earlier.zone);
  const homes = index.json<MirroredMarks["homes"]>(
    `SELECT json_group_object(tool, json(homes)) FROM
       (SELECT tool, json_group_array(DISTINCT home) homes FROM rows WHERE home IS NOT NULL GROUP BY tool)`,
  );
  index.setMeta("marks", JSON.stringify({ stamps, zone, homes, unreadable }));
  const changed = new Deletions(changes.deleted.lines.symmetricDifference(wereDeleted.lines));
  return { changes, reread: changed.lines.size > 0 ? applyDeletions(index, changes, changed) : [] };
}

function copyRows(index: Index, changes: Changes, isSameZone: boolean): number[] {
  const before = index.get<{ keys: string; lines: string | null }>(
    "SELECT json_group_array(session) keys, group_concat(line, char(10)) lines FROM rows",
  )!;
  const keys: string[] = JSON.parse(before.keys);
  const lines = before.lines?.split("\n") ?? [];
  // The table has the file's order, in which a changed row moves to the end. Lines that it has need no parsing.
  let next = 0;
  const { rows, unreadable } = readRows(undefined, (line) => {
    if (line !== lines[next] && line === lines[next + 1]) next++;
    return line === lines[next] ? keys[next++] : undefined;
  });
  if (changes.deleted.lines.size > 0) {
    for (const key of rows.keys()) if (changes.deleted.has(nameOfKey(key))) rows.delete(key);
  }
  keys.forEach((key, at) => {
    if (isSameZone && rows.get(key) === lines[at]) return rows.delete(key);
    changes.sessions.add(key);
    index.run("DELETE FROM rows WHERE session = ?", key);
  });
  for (const [key, line] of rows) {
    changes.sessions.add(key);
    index.run(
      "INSERT INTO rows VALUES (?, ?, ?, ?)",
      key,
      nameOfKey(key).tool,
      asText(JSON.parse(line).home) ?? null,
      line,
    );
  }
  return unreadable;
}

/** Forgets the files that may speak of the changed sessions, and returns them. */
function applyDeletions(index: Index, changes: Changes, changed: Deletions): number[] {
  index.setMeta("deleted", JSON.stringify([...changes.deleted.lines]));
  index.run("DELETE FROM deleted_records");
  index.run("INSERT OR IGNORE INTO deleted_records SELECT value FROM json_each(?)", JSON.stringify(deletedRecords()));
  const sharing = EVENT_TABLES.flatMap((table) =>
    index.column<number>(`SELECT id FROM ${table} WHERE duplicate AND fingerprint IN deleted_records`).map(fileOf)
  );
  const reporting = index.column<string>("SELECT DISTINCT reported_for FROM commands WHERE reported_for IS NOT NULL")
    .filter((key) => changed.has(nameOfKey(key)))
    .flatMap((key) => index.column<number>("SELECT id FROM commands WHERE reported_for = ?", key).map(fileOf));
  // An agent's file without a session of its own, such as a list of names, may speak of any.
  const concerned = index.json<[number, string | null, number][]>(
    "SELECT json_group_array(json_array(id, session, trimmed)) FROM files WHERE role <> 'reports' OR trimmed",
  )
    .flatMap(([id, key, isTrimmed]) => key === null || isTrimmed || changed.has(nameOfKey(key)) ? [id] : []);
  const files = [...new Set([...concerned, ...reporting, ...sharing])];
  for (const file of files) forgetFile(index, changes, file);
  return files;
}
