// Many new files are read on two threads. This one works from the start of the list. The other works from its end,
// into an index of its own, because copying rows between databases costs far less than sending events between threads.
import { namesIn, statOf } from "../../core/files.ts";
import { basename, cacheDir, indexFile } from "../../core/paths.ts";
import type { Index } from "../db/database.ts";
import { EVENT_TABLES } from "../db/schema.ts";
import { READER_THREAD } from "../thread_name.ts";
import type { Changes } from "./changes.ts";
import type { Tracked } from "./read_file.ts";

export interface Order {
  /** Where the thread's index goes. */
  path: string;
  files: (Omit<Tracked, "source"> & { tool: string; info?: Deno.FileInfo })[];
  /** How many files neither thread has taken, in shared memory. */
  unclaimed: Int32Array;
  deleted: Set<string>;
}

export interface Report {
  /** The files that were read to their end. */
  read: number[];
  sessions: Set<string>;
}

/** Takes one more file, if one is left. */
export function claim(unclaimed: Int32Array): boolean {
  return Atomics.sub(unclaimed, 0, 1) > 0;
}

export class SecondReader implements Disposable {
  readonly unclaimed: Int32Array = new Int32Array(new SharedArrayBuffer(4));
  readonly #path = `${indexFile()}-part${Deno.pid}`;
  readonly #worker: Worker;
  #report?: Promise<Report | undefined>;

  constructor(module: string, private readonly index: Index, private readonly changes: Changes) {
    this.#worker = new Worker(module, { type: "module", name: READER_THREAD });
  }

  async start(files: Order["files"]): Promise<void> {
    // A command that was killed has left its part behind.
    const leftovers = namesIn(cacheDir()).filter((name) => name.startsWith(`${basename(indexFile())}-part`));
    this.unclaimed[0] = files.length;
    if (!await this.#answer()) return;
    this.index.removeAtClose(this.#path, ...leftovers.map((name) => `${cacheDir()}/${name}`));
    this.#report = this.#answer();
    const order: Order = { path: this.#path, files, unclaimed: this.unclaimed, deleted: this.changes.deleted };
    this.#worker.postMessage(order);
  }

  /** Waits for the thread, and adds what it has read. Gives the ids of those files; none if it failed. */
  async join(): Promise<Set<number>> {
    const { index, changes } = this;
    const report = await this.#report;
    if (!report || !statOf(this.#path)) return new Set();
    index.run("ATTACH ? AS part", this.#path);
    index.exec("INSERT INTO files SELECT * FROM part.files; INSERT INTO labels SELECT * FROM part.labels");
    for (const table of EVENT_TABLES) {
      const columns = index.storedColumns(table).filter((name) => name !== "copied");
      const insert = `INSERT OR IGNORE INTO ${table} (copied, ${columns}) SELECT ?, ${columns} FROM part.${table}`;
      if (index.run(insert, 0) === index.value(`SELECT count(*) FROM part.${table}`)) continue;
      for (const { key } of index.all<{ key: number }>(`${insert} RETURNING key`, 1)) changes.contested[table].add(key);
    }
    for (const session of report.sessions) changes.sessions.add(session);
    return new Set(report.read);
  }

  #answer(): Promise<Report | undefined> {
    return new Promise((resolve) => {
      this.#worker.onmessage = ({ data }) => resolve(data);
      this.#worker.onerror = (error) => {
        error.preventDefault();
        resolve(undefined);
      };
    });
  }

  [Symbol.dispose](): void {
    this.#worker.terminate();
  }
}
