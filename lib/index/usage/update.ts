import type { Index } from "../db/database.ts";
import { EVENTS_PER_PART, idRange } from "../db/schema.ts";
import { type Stretch, stretchesBesideTranscripts, stretchesOfPart } from "./stretches.ts";

/** If more sessions than this are due, summing waits for the first command that needs the sums. */
const SUMMED_AT_ONCE = 50;

export function sumDueUsage(index: Index, isNeeded: boolean): void {
  const due = index.all<{ session: string; has_other_sources: number }>(
    "SELECT * FROM usage_due LIMIT ?",
    isNeeded ? -1 : SUMMED_AT_ONCE + 1,
  );
  if (!isNeeded && due.length > SUMMED_AT_ONCE) return;
  for (const { session, has_other_sources } of due) updateUsage(index, session, has_other_sources === 1);
  index.run("DELETE FROM usage_due");
}

/**
 * Sums the parts of a session's transcripts that are new or have grown. The schema's triggers have already removed
 * those in which an event changed, so these count as new.
 */
function updateUsage(index: Index, session: string, hasOtherSources: boolean): void {
  const [files, stored] = index.json<[[number, number, string][], [number, number][]]>(
    `SELECT json_array(
       (SELECT json_group_array(json_array(id, progress ->> 'events', role)) FROM files
        WHERE session = ?1 AND role <> 'reports'),
       (SELECT json_group_array(json_array(part, events)) FROM usage WHERE session = ?1))`,
    session,
  );
  const summedEvents = new Map(stored);
  const store = (part: number, events: number, isSubagent: boolean, stretches: Stretch[]): void =>
    void index.run(
      "INSERT OR REPLACE INTO usage VALUES (?, ?, ?, ?, ?, ?, ?)",
      ...[part, session, events, Number(isSubagent), stretches[0]?.[0] ?? null, stretches.at(-1)?.[1] ?? null],
      JSON.stringify(stretches),
    );

  for (const [file, events, role] of files) {
    for (let before = 0; before < events; before += EVENTS_PER_PART) {
      const part = (idRange(file)[0] + before) / EVENTS_PER_PART;
      const size = Math.min(events - before, EVENTS_PER_PART);
      if (summedEvents.get(part) === size) continue;
      store(part, size, role === "subagent", stretchesOfPart(index, part, role === "subagent"));
    }
  }

  for (const [part] of stored) if (part < 0) index.run("DELETE FROM usage WHERE part = ?", part);
  const others = hasOtherSources ? stretchesBesideTranscripts(index, session) : [];
  if (others.length > 0) {
    store(Math.min(0, index.value<number>("SELECT min(part) FROM usage") ?? 0) - 1, 0, false, others);
  }
}
