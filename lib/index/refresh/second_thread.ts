// Many new files are parsed on two threads. The main one stores them in the order of their ids, so that SQLite only has
// to append to its tables.
import { loadAgent } from "../../agents/registry.ts";
import { type Entry, newReading, type Reading } from "../../agents/source.ts";
import { noteStep } from "../../core/debug.ts";
import { READER_THREAD } from "../../core/thread_names.ts";
import { serveTasks, shareTasks } from "../../core/two_threads.ts";
import { Clock, type FileTimes } from "./clock.ts";
import { emptyTally, EventRows, type Tally, type Write } from "./event_rows.ts";
import type { FileToRead } from "./read_file.ts";

interface FileToParse {
  id: number;
  tool: string;
  home: string;
  entry: Entry;
  times: FileTimes;
  skims: boolean;
}

/** All that reading a new file gave. */
export interface Recording {
  result: Pick<Reading, "offset" | "facts" | "state" | "skipped" | "substance">;
  tally: Tally;
  writes: Write[];
  warnings: string[];
  isSkimmed: boolean;
}

/** Reads a new file without the index, so that either thread can do it. */
export async function record(file: FileToParse, onEvent?: () => void): Promise<Recording> {
  const { id, tool, home, entry, times, skims } = file;
  const tally = emptyTally();
  const writes: Write[] = [];
  const warnings: string[] = [];
  const rows = new EventRows(id, tally, new Clock(tally, times), (write) => writes.push(write));
  const reading = newReading(entry, home, (event) => {
    if (skims) rows.skim(event);
    else rows.add(event);
    if (event.kind === "reply") reading.hasLeftOutStep = false;
    onEvent?.();
  });
  reading.skims = skims;
  reading.warn = (message) => warnings.push(message);
  await (await loadAgent(tool)).read(reading);
  // The session stopped in the middle of a turn, and only that step tells when.
  if (reading.hasLeftOutStep) return await record({ ...file, skims: false }, onEvent);
  rows.flush();
  const { offset, facts, state, skipped, substance } = reading;
  return { result: { offset, facts, state, skipped, substance }, tally, writes, warnings, isSkimmed: skims };
}

/** Calls `store` for each file in turn. One that could not be read has no recording. */
export async function readOnTwoThreads(
  files: Pick<FileToRead, "tracked" | "info">[],
  skims: boolean,
  store: (nth: number, recording?: Recording) => Promise<void>,
  onEvent: () => void,
): Promise<void> {
  const tasks = files.map(({ tracked: { id, source, home, entry }, info }): FileToParse => (
    { id, tool: source.name, home, entry, times: { ctime: info!.ctime, mtime: info!.mtime }, skims }
  ));
  const work = (file: FileToParse): Promise<Recording> => record(file, onEvent);
  const fromOther = await shareTasks({ thread: READER_THREAD, tasks, work, use: store });
  noteStep(`${skims ? "skimming" : "reading"} ${files.length} files, of which the second thread parsed ${fromOther}`);
}

export function serveReadings(): void {
  serveTasks(record);
}
