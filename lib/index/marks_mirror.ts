import { asText } from "../json.ts";
import { deletedIds } from "../marks/deletions.ts";
import { readRows, type SessionRow } from "../marks/sessions.ts";
import { zoneOffsets } from "../time.ts";
import { Changes } from "./changes.ts";
import type { Index } from "./database.ts";
import { forgetFile } from "./ingest.ts";
import { type MarksState, storedMarksState } from "./marks_state.ts";
import type { Stamps } from "./roots.ts";
import { UNSETTLED } from "./stamps.ts";

/** Copies changed rows and deletions into the index. `reread` are files that a deletion or its undoing concerns. */
export function mirrorMarks(
  index: Index,
  marksStamps: Stamps,
): { changes: Changes; state: MarksState; reread: number[] } {
  let state = storedMarksState(index);
  const wereDeleted = new Set<string>(JSON.parse(index.meta("deleted") ?? "[]"));
  const [zone, stamps] = [zoneOffsets(), JSON.stringify([...marksStamps])];
  const isSameZone = zone === state.zone;
  if (isSameZone && stamps === state.stamps && ![...marksStamps.values()].includes(UNSETTLED)) {
    return { changes: new Changes(wereDeleted), state, reread: [] };
  }

  const changes = new Changes(new Set(deletedIds()));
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
  for (const id of changes.deleted) rows.delete(id);
  ids.forEach((id, at) => {
    if (isSameZone && rows.get(id) === lines[at]) return rows.delete(id);
    index.run("DELETE FROM marks WHERE session = ?", id);
    changes.sessions.add(id);
  });
  for (const [id, line] of rows) {
    const { tool, home } = JSON.parse(line) as SessionRow;
    index.run("INSERT INTO marks VALUES (?, ?, ?, ?)", id, asText(tool) ?? "claude", asText(home) ?? null, line);
    changes.sessions.add(id);
  }
  const homes = index.json<MarksState["homes"]>(
    `SELECT json_group_object(tool, json(homes)) FROM
       (SELECT tool, json_group_array(DISTINCT home) homes FROM marks WHERE home IS NOT NULL GROUP BY tool)`,
  );
  state = { zone, stamps, homes, unreadable };
  index.setMeta("marks", JSON.stringify(state));
  index.setMeta("deleted", JSON.stringify([...changes.deleted]));
  return {
    changes,
    state,
    reread: forgetSessions(index, changes, [...changes.deleted.symmetricDifference(wereDeleted)]),
  };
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
