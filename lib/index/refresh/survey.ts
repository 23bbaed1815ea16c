import { changedPaths } from "../../core/changed_paths.ts";
import { noteStep } from "../../core/debug.ts";
import type { Settings } from "../../core/settings.ts";
import type { Index } from "../db/database.ts";
import { HASH_LENGTH, LIST } from "../db/schema.ts";
import { isUsageDue } from "../usage/due.ts";
import { mirroredMarks, stampsOfMarks } from "./mirrored_marks.ts";
import { identityOf, rootsInScope } from "./roots.ts";
import { allSkimmed, skimmedAmong } from "./skimmed.ts";

/**
 * How much a command needs to be current. Checking costs one `stat` per file, so each asks for the least it needs.
 * - `none`: as the last command left it, for the picker, which has just refreshed. Rows are always current.
 * - `ids`: which sessions exist. Any sign of activity makes this `sessions`.
 * - `sessions`: also every main transcript, for titles, order, counts and prompts.
 * - `everything`: also subagents and logs, for replies, commands, edits and usage. No file stays skimmed.
 */
export const DEPTHS = { none: -1, ids: 0, sessions: 1, everything: 2 } as const;
export type Depth = keyof typeof DEPTHS;

export interface Need {
  depth: Depth;
  /** Every file of the sessions that these words may name is checked too, and read in full if it was skimmed. */
  about?: string[];
  /** The table `usage` must be complete. */
  withUsage?: boolean;
}

/** False if the need is only for sessions and prompts. Subagents and all other events may then wait. */
export function wantsDetails({ depth, about = [] }: Need): boolean {
  return depth === "everything" || about.length > 0;
}

/** What a look at the disk found, as of one state of the index. */
export interface Survey {
  generation: string | undefined;
  /** The entries that differ from what the index holds. */
  stale: number[];
  isCurrent: boolean;
}

const RECENT_SESSIONS = 32;
const TELLING_IDS = `(SELECT * FROM watched INDEXED BY watched_shallow WHERE depth = ${DEPTHS.ids} UNION ALL
  SELECT w.* FROM (SELECT key FROM sessions WHERE listed = 1 ORDER BY updated DESC LIMIT ${RECENT_SESSIONS}) s
  CROSS JOIN files f ON f.session = s.key CROSS JOIN watched w ON w.entry = f.id WHERE w.depth = ${DEPTHS.sessions})`;

/** Compares the index with the disk, and writes nothing. */
export function survey(index: Index, need: Need, settings: Settings): Survey {
  noteStep("opening the index");
  const stale = staleEntries(index, need);
  const marks = mirroredMarks(index);
  const isCurrent = stale.length === 0 && !(need.withUsage && isUsageDue(index)) && marks.stamps === stampsOfMarks() &&
    index.meta("roots") === String(rootsInScope(settings, marks.homes).map(identityOf));
  noteStep("finding the agents' homes");
  return { generation: index.meta("generation"), stale, isCurrent };
}

export function staleEntries(index: Index, { depth, about = [] }: Need): number[] {
  const upTo = (deepest: Depth): string => `(SELECT * FROM watched WHERE depth <= ${DEPTHS[deepest]})`;
  let stale = depth === "none" ? [] : differing(index, depth === "ids" ? TELLING_IDS : upTo(depth));
  const ofAgents = `SELECT 1 FROM entries WHERE id IN ${LIST} AND home <> '' LIMIT 1`;
  if (depth === "ids" && stale.length > 0 && index.value(ofAgents, JSON.stringify(stale))) {
    stale = differing(index, upTo("sessions"));
  }
  if (depth === "everything") return [...new Set([...stale, ...allSkimmed(index)])];
  for (const word of about.filter(Boolean)) {
    const entries = entriesAbout(index, word);
    const changed = differing(index, `(SELECT * FROM watched WHERE entry IN ${LIST})`, JSON.stringify(entries));
    stale.push(...changed, ...skimmedAmong(index, entries));
  }
  return [...new Set(stale)];
}

/**
 * The files of the sessions that a word may name, and the folders that hold them. It also gives everything below those
 * sessions' own folders, and any subagent's file beside them whose session is not known yet.
 */
function entriesAbout(index: Index, word: string): number[] {
  return index.json(
    `WITH RECURSIVE named AS MATERIALIZED (
       SELECT e.id, e.parent, s.id session FROM sessions s CROSS JOIN files f ON f.session = s.key CROSS JOIN entries e ON e.id = f.id
       WHERE s.key = ?1 OR s.hash = ?1 OR s.id BETWEEN ?1 AND ?1 || char(1114111) OR s.stem = substr(?1, -${HASH_LENGTH})),
     beside (id) AS (
       SELECT e.id FROM named n CROSS JOIN entries e ON e.parent = n.parent WHERE instr(e.entry, n.session)
         OR (instr(e.entry, '"detail"') AND e.entry ->> 'session' IS NULL
           AND NOT EXISTS (SELECT 1 FROM files WHERE id = e.id AND session IS NOT NULL))
       UNION SELECT e.id FROM beside CROSS JOIN entries e ON e.parent = beside.id)
     SELECT json_group_array(id) FROM (SELECT id FROM named UNION SELECT parent FROM named UNION SELECT id FROM beside)`,
    word,
  );
}

function differing(index: Index, watched: string, ...values: string[]): number[] {
  const { paths, stamps } = index.get<{ paths: Uint8Array<ArrayBuffer> | null; stamps: string }>(
    `SELECT CAST(group_concat(path, char(0)) || char(0) AS BLOB) paths, group_concat(stamp) stamps FROM ${watched}`,
    ...values,
  )!;
  const changed = paths ? changedPaths(paths, JSON.parse(`[${stamps}]`)) : [];
  return changed.length === 0 ? [] : index.column(
    `SELECT entry FROM ${watched} WHERE path IN ${LIST} AND entry NOT IN (SELECT id FROM entries WHERE parked)`,
    ...values,
    JSON.stringify(changed),
  );
}
