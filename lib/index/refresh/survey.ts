import type { Index } from "../db/database.ts";
import { HASH_LENGTH } from "../db/schema.ts";
import { changedPaths } from "./changed_paths.ts";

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

/** The parent of the roots, and the owner of the paths that decide what the roots are. */
export const TOP: number = 0;
/** The owner of sessions.jsonl and the list of deleted sessions, which are no entries. */
export const MARKS: number = -1;

/** The depth of entries that are not files of their own, and change only when their folder says so. */
export const NEVER_CHECKED: number = 9;

const RECENT_SESSIONS = 32;
const TELLS_IDS = `(SELECT * FROM watched WHERE depth <= ${DEPTHS.ids} UNION ALL
  SELECT w.* FROM (SELECT id FROM sessions WHERE listed = 1 ORDER BY updated DESC LIMIT ${RECENT_SESSIONS}) s
  CROSS JOIN files f ON f.session = s.id CROSS JOIN watched w ON w.id = f.id WHERE w.depth = ${DEPTHS.sessions})`;

/** The entries that differ from what the index holds. */
export function staleEntries(index: Index, { depth, about = [] }: Need): number[] {
  const stale = differing(index, depth === "ids" ? TELLS_IDS : `watched WHERE depth <= ${DEPTHS[depth]}`);
  for (const word of about.filter(Boolean)) {
    const named = JSON.stringify(entriesAbout(index, word));
    stale.push(
      ...differing(index, `watched WHERE depth < ${NEVER_CHECKED} AND id IN (SELECT value FROM json_each(?))`, named),
    );
  }
  return [...new Set(stale)];
}

/**
 * The files of the sessions that a word may name, and the folders that hold them. Of what lies beside them: all below
 * the sessions' own folders, and subagents' files that have not told yet whose they are.
 */
function entriesAbout(index: Index, word: string): number[] {
  return index.json(
    `WITH RECURSIVE named AS MATERIALIZED (
       SELECT e.id, e.parent, f.session FROM files f CROSS JOIN entries e ON e.id = f.id WHERE f.session IN
         (SELECT id FROM sessions WHERE id BETWEEN ?1 AND ?1 || char(1114111) OR stem = substr(?1, -${HASH_LENGTH})
          UNION SELECT ?1)),
     beside (id) AS (
       SELECT e.id FROM named n CROSS JOIN entries e ON e.parent = n.parent WHERE instr(e.entry, n.session)
         OR (instr(e.entry, '"detail"') AND e.entry ->> 'session' IS NULL
           AND NOT EXISTS (SELECT 1 FROM files WHERE id = e.id AND session IS NOT NULL))
       UNION SELECT e.id FROM beside CROSS JOIN entries e ON e.parent = beside.id)
     SELECT json_group_array(id) FROM (SELECT id FROM named UNION SELECT parent FROM named UNION SELECT id FROM beside)`,
    word,
  );
}

function differing(index: Index, rows: string, ...values: string[]): number[] {
  const { paths, stamps, owners } = index.get<
    { paths: Uint8Array<ArrayBuffer> | null; stamps: string; owners: string }
  >(
    `SELECT CAST(group_concat(path, char(0)) || char(0) AS BLOB) paths, group_concat(stamp) stamps,
       group_concat(coalesce(owner, id)) owners FROM ${rows}`,
    ...values,
  )!;
  const changed = paths ? changedPaths(paths, JSON.parse(`[${stamps}]`)) : [];
  const ids: number[] = changed.length > 0 ? JSON.parse(`[${owners}]`) : [];
  return changed.map((at) => ids[at]);
}
