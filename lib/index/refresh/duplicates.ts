import type { Facts } from "../../agents/events.ts";
import type { Index } from "../db/database.ts";
import { EVENT_TABLES, fileOf, idRange } from "../db/schema.ts";
import type { Changes } from "./changes.ts";

interface Holder {
  session: string | null;
  path: string;
  born: number;
  facts: string;
}

/**
 * Marks the records that this file shares with others, so that their owner is chosen again. Call it when the file goes
 * or its age changes.
 */
export function contestRecords(index: Index, changes: Changes, file: number): void {
  for (const table of EVENT_TABLES) {
    const fingerprints = index.json<number[]>(
      `SELECT json_group_array(fingerprint) FROM ${table} own WHERE id BETWEEN ? AND ?
         AND EXISTS (SELECT 1 FROM ${table} WHERE fingerprint = own.fingerprint AND duplicate)`,
      ...idRange(file),
    );
    for (const fingerprint of fingerprints) changes.contested[table].add(fingerprint);
  }
}

/** The part of a file's facts that decides whether it had a record first. Lower is earlier. */
export function seniority({ began, forkedFrom }: Facts): number[] {
  return [began ?? 0, forkedFrom?.length ?? 0];
}

/** Gives each contested record to the file that had it first, and marks the others as duplicates. */
export function settleDuplicates(index: Index, changes: Changes): void {
  const holders = new Map<number, Holder & { rank: number[] }>();
  const holderOf = (eventId: number): Holder & { rank: number[] } => {
    const file = fileOf(eventId);
    if (!holders.has(file)) {
      const holder = index.get<Holder>("SELECT session, path, born, facts FROM files WHERE id = ?", file)!;
      holders.set(file, { ...holder, rank: [...seniority(JSON.parse(holder.facts)), holder.born] });
      if (holder.session !== null) changes.sessions.add(holder.session);
    }
    return holders.get(file)!;
  };
  const bySeniority = (one: number, other: number): number => {
    const [a, b] = [holderOf(one), holderOf(other)];
    const difference = a.rank.map((value, at) => value - b.rank[at]).find(Boolean);
    return difference ?? (a.path === b.path ? one - other : a.path < b.path ? -1 : 1);
  };
  for (const table of EVENT_TABLES) {
    for (const fingerprint of changes.contested[table]) {
      const [first] = index.json<number[]>(
        `SELECT json_group_array(id) FROM (SELECT id FROM ${table} WHERE fingerprint = ?1 AND duplicate
           UNION ALL SELECT id FROM ${table} WHERE fingerprint = ?1 AND NOT duplicate)`,
        fingerprint,
      ).sort(bySeniority);
      if (first === undefined) continue;
      holderOf(first);
      index.run(
        `UPDATE ${table} SET duplicate = 1 WHERE fingerprint = ? AND NOT duplicate AND id <> ?`,
        fingerprint,
        first,
      );
      index.run(`UPDATE ${table} SET duplicate = 0 WHERE id = ? AND duplicate`, first);
    }
  }
}
