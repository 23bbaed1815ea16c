import { sessionsFile } from "../core/paths.ts";
import { plural } from "../core/text.ts";
import { warn } from "../core/warnings.ts";
import type { Index } from "./db/database.ts";

/** What the index remembers of sessions.jsonl and the list of deleted sessions. */
export interface MarksState {
  /** Rows have local times without a zone, so their meaning changes with it. */
  zone: string;
  /** Those that the two files had before they were read. */
  stamps: { rows: number; deleted: number };
  /** For each agent, the homes that rows name. */
  homes: Record<string, string[]>;
  unreadable: number[];
}

export function storedMarksState(index: Index): MarksState {
  return JSON.parse(index.meta("marks") ?? '{"zone":"","stamps":{},"homes":{},"unreadable":[]}');
}

export function warnOfUnreadableRows({ unreadable }: MarksState): void {
  if (unreadable.length === 0) return;
  const lines = `${plural(unreadable.length, "unreadable line")}, first line ${unreadable[0]}`;
  warn(`${sessionsFile()} has ${lines}; mend or remove what is not one UTF-8 JSON object with a session_id`);
}
