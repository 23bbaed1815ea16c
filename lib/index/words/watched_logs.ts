// Finding all handoff logs takes a look into every repository. So the word index remembers their paths, and looks for
// others only when one of those has changed, or a session has.
import { changedAmong, existingAmong } from "../../core/changed_paths.ts";
import { statOf } from "../../core/files.ts";
import { MISSING, settledStamp, UNSETTLED } from "../../core/stamps.ts";
import type { Index } from "../db/database.ts";
import { followLogs, type LogText } from "./due_blocks.ts";

/** The handoff logs, which the index does not read itself. */
export interface Logs {
  /** Folders of logs that must be among `paths`, even if no session has run there. */
  nearby: string[];
  /** Every log, and every folder in which one could appear. */
  paths(): Promise<string[]>;
  /** The sessions whose logs are left out. */
  hiddenAuthors(): Promise<string[]>;
  texts(): Promise<LogText[]>;
}

export function areLogsCurrent(words: Index, { nearby }: Logs): boolean {
  const [paths, stamps]: [string[], number[]] = JSON.parse(words.meta("watched") ?? "[[], []]");
  return paths.length > 0 && nearby.every((folder) => paths.includes(folder)) &&
    changedAmong(paths, stamps).length === 0;
}

export async function updateLogs(words: Index, logs: Logs): Promise<void> {
  const paths = await logs.paths();
  const existing = existingAmong(paths);
  const stamps = paths.map((path) => existing.has(path) ? settledStamp(statOf(path)) : MISSING);
  const present = stamps.filter((stamp) => stamp !== MISSING);
  const state = present.length === 0 ? "none" : String([...present, ...await logs.hiddenAuthors()]);
  const texts = state === words.meta("logs") && !present.includes(UNSETTLED) ? undefined : await logs.texts();
  words.transaction(() => {
    if (texts) followLogs(words, texts);
    words.setMeta("logs", state);
    words.setMeta("watched", JSON.stringify([paths, stamps]));
  });
}
