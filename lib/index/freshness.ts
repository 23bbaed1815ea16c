import { confirmStamps } from "./bulk_stat.ts";
import type { Index } from "./database.ts";
import { stampAt } from "./stamps.ts";

/**
 * How much a command needs to be current. Checking costs one `stat` per file, so each asks for the least it needs.
 * - `none`: as the last command left it, for the picker, which has just refreshed. Rows are always current.
 * - `ids`: which sessions exist. Any sign of activity makes this `sessions`.
 * - `sessions`: also every main transcript, for titles, order, counts and prompts.
 * - `everything`: also subagents and logs, for replies, commands and edits.
 */
export const DEPTHS = { none: -1, ids: 0, sessions: 1, everything: 2 } as const;

export interface Need {
  depth: keyof typeof DEPTHS;
  /** Every file of the sessions whose id starts or ends with one of these is checked too. */
  about?: string[];
}

/** The depth of entries that are not files of their own, and change only when their folder says so. */
export const NEVER_CHECKED: number = 9;

const RECENT_SESSIONS = 32;

/** The entries that differ from what the index holds. */
export function staleEntries(index: Index, { depth, about = [] }: Need): number[] {
  const stale = differing(index, "depth <= ?", DEPTHS[depth]);
  if (depth === "ids") {
    const recent = `depth = 1 AND id IN (SELECT id FROM files WHERE session IN
      (SELECT id FROM sessions WHERE listed = 1 ORDER BY updated DESC LIMIT ?))`;
    if (stale.length > 0 || differing(index, recent, RECENT_SESSIONS).length > 0) {
      return staleEntries(index, { depth: "sessions", about });
    }
  }
  const named = `depth < ${NEVER_CHECKED} AND id IN (
    WITH named AS (SELECT id FROM files WHERE substr(session, 1, length(?1)) = ?1 OR substr(session, -length(?1)) = ?1)
    SELECT id FROM named UNION ALL SELECT id FROM entries WHERE parent IN
      (SELECT parent FROM entries WHERE id IN named) AND entry ->> 'kind' = 'folder' AND entry ->> 'session' IN
      (SELECT session FROM files WHERE id IN named)
    UNION ALL SELECT parent FROM entries WHERE id IN named)`;
  return [...new Set([...stale, ...about.filter(Boolean).flatMap((word) => differing(index, named, word))])];
}

function differing(index: Index, condition: string, value: string | number): number[] {
  const [paths, stamps, owners] = index.json<[string[], number[], number[]]>(
    `SELECT json_array(json_group_array(path), json_group_array(stamp), json_group_array(coalesce(owner, id)))
     FROM watched WHERE ${condition}`,
    value,
  );
  const confirmed = confirmStamps(paths, stamps);
  return owners.filter((_, at) => !confirmed[at] && stampAt(paths[at]) !== stamps[at]);
}
