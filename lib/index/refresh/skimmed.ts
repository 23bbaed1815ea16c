// When a list of sessions has to wait for many new transcripts, they are only skimmed, which takes half the time. Each
// is read in full by the first command that needs its replies, commands, edits or usage.
import type { Index } from "../db/database.ts";
import { IDS_PER_FILE, LIST } from "../db/schema.ts";

const SKIMMED = "SELECT file FROM skimmed CROSS JOIN entries ON id = file WHERE NOT parked";

export function allSkimmed(index: Index): number[] {
  return index.column(SKIMMED);
}

export function skimmedAmong(index: Index, entries: number[]): number[] {
  return index.column(`${SKIMMED} AND file IN ${LIST}`, JSON.stringify(entries));
}

/**
 * The skimmed files that share one of these prompts with a file that was read in full. Until they are read too, a fork
 * would seem to own the replies and commands that it only copied.
 */
export function skimmedRelatives(index: Index, fingerprints: Set<number>): number[] {
  if (fingerprints.size === 0) return [];
  const holders = (condition: string): string =>
    `SELECT fingerprint, id / ${IDS_PER_FILE} file FROM prompts WHERE fingerprint IN shared AND ${condition}`;
  return index.column(
    `WITH shared AS ${LIST}, holders AS (${holders("duplicate")} UNION ALL ${holders("NOT duplicate")})
     ${SKIMMED} AND file IN (SELECT file FROM holders
       WHERE fingerprint IN (SELECT fingerprint FROM holders WHERE file NOT IN skimmed))`,
    JSON.stringify([...fingerprints]),
  );
}
