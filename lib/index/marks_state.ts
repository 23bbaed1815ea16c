import { statOf } from "../files.ts";
import { deletedFile, sessionsFile } from "../paths.ts";
import { plural } from "../text.ts";
import { warn } from "../warnings.ts";
import type { Index } from "./database.ts";
import { stampOf } from "./stamps.ts";

/** What the index remembers of sessions.jsonl and the list of deleted sessions. */
export interface MarksState {
  stamp: string;
  /** For each agent, the homes that rows name. */
  homes: Record<string, string[]>;
  unreadable: number[];
}

/** Rows have local times without a zone, so their meaning changes with it. */
export function marksStamp(stamp: (info: Deno.FileInfo | undefined) => number): string {
  const offsets = [0, 6].map((month) => new Date(2026, month).getTimezoneOffset());
  return `${offsets};${sessionsFile()};${[sessionsFile(), deletedFile()].map((path) => stamp(statOf(path)))}`;
}

export function storedMarksState(index: Index): MarksState {
  return JSON.parse(index.meta("marks") ?? '{"stamp":"","homes":{},"unreadable":[]}');
}

export function areMarksCurrent(state: MarksState): boolean {
  return state.stamp === marksStamp(stampOf);
}

export function warnOfUnreadableRows({ unreadable }: MarksState): void {
  if (unreadable.length === 0) return;
  const lines = `${plural(unreadable.length, "unreadable line")}, first line ${unreadable[0]}`;
  warn(`${sessionsFile()} has ${lines}; mend or remove what is not one UTF-8 JSON object with a session_id`);
}
