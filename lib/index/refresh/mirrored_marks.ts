import type { Context } from "../../core/context.ts";
import { statOf } from "../../core/files.ts";
import { deletedFile, sessionsFile } from "../../core/paths.ts";
import { stampOf } from "../../core/stamps.ts";
import { plural } from "../../core/text.ts";
import { zoneOffsets } from "../../core/time.ts";
import type { Index } from "../db/database.ts";

/** What the index remembers of sessions.jsonl and the list of deleted sessions. */
export interface MirroredMarks {
  /** What `stampsOfMarks` gave before the two files were read. */
  stamps: string;
  /** Rows have local times without a zone, so their meaning changes with it. */
  zone: string;
  /** For each agent, the homes that rows name. */
  homes: Record<string, string[]>;
  /** The numbers of the lines that hold no row. */
  unreadable: number[];
}

export function mirroredMarks(index: Index): MirroredMarks {
  return JSON.parse(index.meta("marks") ?? '{"stamps":"","zone":"","homes":{},"unreadable":[]}');
}

export function stampsOfMarks(stamp: typeof stampOf = stampOf): string {
  return String([stamp(statOf(sessionsFile())), stamp(statOf(deletedFile())), zoneOffsets()]);
}

export function warnOfUnreadableRows(index: Index, context: Context): void {
  const { unreadable } = mirroredMarks(index);
  if (unreadable.length === 0) return;
  const lines = `${plural(unreadable.length, "unreadable line")}, first line ${unreadable[0]}`;
  context.warn(`${sessionsFile()} has ${lines}; mend or remove what is not one UTF-8 JSON object with a session_id`);
}
