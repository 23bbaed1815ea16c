import { statOf } from "../../core/files.ts";
import { asText } from "../../core/json.ts";
import { deletedFile, sessionsFile } from "../../core/paths.ts";
import { settledStamp, UNSETTLED } from "../../core/stamps.ts";
import { zoneOffsets } from "../../core/time.ts";
import { deletedIds } from "../../marks/deletions.ts";
import { onlyChange } from "../../marks/last_change.ts";
import { readRows, type SessionRow } from "../../marks/rows.ts";
import type { Index } from "../db/database.ts";
import { type MarksState, storedMarksState } from "../marks_state.ts";
import { Changes } from "./changes.ts";
import { forgetFile } from "./read_file.ts";

/** The sessions whose row changed, each with its new line if it still has one. */
type ChangedRows = Map<string, string | undefined>;

/** Copies changed rows and deletions into the index. `reread` are files that a deletion or its undoing concerns. */
export function mirrorMarks(index: Index): { changes: Changes; state: MarksState; reread: number[] } {
  const earlier = storedMarksState(index);
  const wereDeleted = new Set<string>(JSON.parse(index.meta("deleted") ?? "[]"));
  const zone = zoneOffsets();
  const stamps = { rows: settledStamp(statOf(sessionsFile())), deleted: settledStamp(statOf(deletedFile())) };
  const isSame = (file: keyof typeof stamps): boolean =>
    zone === earlier.zone && stamps[file] === earlier.stamps[file] && stamps[file] !== UNSETTLED;
  if (isSame("rows") && isSame("deleted")) return { changes: new Changes(wereDeleted), state: earlier, reread: [] };

  const changes = new Changes(new Set(deletedIds()));
  // The numbers of unreadable lines would shift.
  const only = isSame("deleted") && earlier.unreadable.length === 0 && onlyChange(earlier.stamps.rows, stamps.rows);
  const { changed, unreadable } = only
    ? { changed: new Map([only]), unreadable: [] }
    : compareRows(index, changes.deleted, zone === earlier.zone);
  for (const [id, line] of changed) {
    changes.sessions.add(id);
    index.run("DELETE FROM marks WHERE session = ?", id);
    if (line === undefined) continue;
    const { tool, home } = JSON.parse(line) as SessionRow;
    index.run("INSERT INTO marks VALUES (?, ?, ?, ?)", id, asText(tool) ?? "claude", asText(home) ?? null, line);
  }
  const homes = index.json<MarksState["homes"]>(
    `SELECT json_group_object(tool, json(homes)) FROM
       (SELECT tool, json_group_array(DISTINCT home) homes FROM marks WHERE home IS NOT NULL GROUP BY tool)`,
  );
  const state = { zone, stamps, homes, unreadable };
  index.setMeta("marks", JSON.stringify(state));
  index.setMeta("deleted", JSON.stringify([...changes.deleted]));
  const reread = forgetSessions(index, changes, [...changes.deleted.symmetricDifference(wereDeleted)]);
  return { changes, state, reread };
}

function compareRows(
  index: Index,
  deleted: Set<string>,
  isSameZone: boolean,
): { changed: ChangedRows; unreadable: number[] } {
  const before = index.get<{ ids: string; lines: string | null }>(
    "SELECT json_group_array(session) ids, group_concat(row, char(10)) lines FROM marks",
  )!;
  const ids: string[] = JSON.parse(before.ids);
  const lines = before.lines?.split("\n") ?? [];
  // The table has the file's order, in which a changed row moves to the end.
  let next = 0;
  const { rows, unreadable } = readRows(undefined, (line) => {
    if (line !== lines[next] && line === lines[next + 1]) next++;
    return line === lines[next] ? ids[next++] : undefined;
  });
  const changed: ChangedRows = rows;
  for (const id of deleted) changed.delete(id);
  ids.forEach((id, at) => {
    if (isSameZone && changed.get(id) === lines[at]) changed.delete(id);
    else if (!changed.has(id)) changed.set(id, undefined);
  });
  return { changed, unreadable };
}

function forgetSessions(index: Index, changes: Changes, ids: string[]): number[] {
  if (ids.length === 0) return [];
  // A file without a session of its own, such as jobs.jsonl, may speak of any.
  const files = index.json<number[]>(
    "SELECT json_group_array(id) FROM files WHERE session IS NULL OR session IN (SELECT value FROM json_each(?))",
    JSON.stringify(ids),
  );
  for (const file of files) forgetFile(index, changes, file);
  return files;
}
