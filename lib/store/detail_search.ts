import { noteStep } from "../core/debug.ts";
import type { Pattern } from "../core/pattern.ts";
import { SCAN_THREAD } from "../core/thread_names.ts";
import { shareTasks } from "../core/two_threads.ts";
import { type DetailedTable, filesWithSteps } from "../index/query/details.ts";
import type { Hit } from "../index/query/search.ts";
import type { Filter } from "../index/query/where.ts";
import type { Access } from "./access.ts";
import type { DetailedKind } from "./details/read.ts";
import { type Findings, Scanner, type Search, type Task } from "./details/scan.ts";

/** What commands printed, and the diffs of edits. */
export type DetailPlace = "output" | "edits";

const KINDS: Record<DetailPlace, DetailedKind> = { output: "command", edits: "edit" };
const TABLES: Record<DetailPlace, DetailedTable> = { output: "commands", edits: "edits" };
/** Each match must be masked to be counted, which is slow. After this many, a file's first match has to do. */
const MOST_COUNTED = 1000;
const FILES_PER_TASK = 16;
/** Fewer are done before a second thread has started. */
const TASKS_FOR_TWO_THREADS = 4;

/** The part of the Store that searches outputs and diffs. No index has them, so it goes through the transcripts. */
export class DetailSearch {
  constructor(private readonly access: Access) {}

  /**
   * The hits in no order; a session may have several. Their text is the masked surroundings of the match. For a very
   * common word, the older sessions' count is NaN.
   */
  async hits(pattern: Pattern, places: DetailPlace[], filter: Filter): Promise<Hit[]> {
    const search: Search = {
      words: pattern.words,
      expressions: pattern.expressions,
      kinds: places.map((place) => KINDS[place]),
      hidden: places.includes("output") ? (await this.access.commandFilter())?.source : undefined,
      stopsAtFirst: new Int32Array(new SharedArrayBuffer(4)),
    };
    const tasks = await this.#tasksFor(search, places, filter);
    const scanner = new Scanner(search, pattern);
    const work = ({ files }: Task): Promise<Findings> => scanner.scan(files);
    const hits: Hit[] = [];
    let counted = 0;
    const use = async (nth: number, findings?: Findings): Promise<void> => {
      const { matches, warnings } = findings ?? await work(tasks[nth]);
      warnings.forEach(this.access.context.warn);
      for (const [at, { session }] of tasks[nth].files.entries()) {
        // A thread that was ahead may have counted more. That is dropped, so that every run gives the same answer.
        const isCounted = counted < MOST_COUNTED;
        for (const { time, text, count = NaN } of matches[at]) {
          hits.push({ session, time, text, count: isCounted ? count : NaN });
          counted += count || 0;
        }
      }
      if (counted >= MOST_COUNTED) Atomics.store(search.stopsAtFirst, 0, 1);
    };
    if (tasks.length >= TASKS_FOR_TWO_THREADS) {
      const byOther = await shareTasks({ thread: SCAN_THREAD, tasks, work, use });
      noteStep(`searching ${tasks.length} batches of files, of which the second thread took ${byOther}`);
    } else for (const nth of tasks.keys()) await use(nth);
    return hits;
  }

  /** The files to search, newest first, each with the steps that `show` would give for it. */
  async #tasksFor(search: Search, places: DetailPlace[], filter: Filter): Promise<Task[]> {
    const tables = places.map((place) => TABLES[place]);
    const hides = places.includes("output") ? await this.access.commandFilter() : undefined;
    const files = await this.access.ask(
      { depth: "everything" },
      (index) => filesWithSteps(index, tables, filter, hides),
    );
    const tasks: Task[] = [];
    while (files.length > 0) tasks.push({ search, files: files.splice(0, FILES_PER_TASK) });
    return tasks;
  }
}
