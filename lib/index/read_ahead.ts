import type { ReadingOrder, Recording } from "./reader_thread.ts";
import { READER_THREAD } from "./thread_name.ts";

const BATCH_BYTES = 3 * 1024 * 1024;
const BATCHES_AHEAD = 12;
/** Storing takes less time than parsing, so the caller parses some batches itself. More threads cost 100 MB each. */
const CALLERS_SHARE = 5;

/** One thread, which answers in the order it is asked. If it fails, every answer is empty. */
class ReaderThread {
  readonly #worker: Worker;
  readonly #waiting: ((recordings: string) => void)[] = [];
  #ready: Promise<string>;
  #hasFailed = false;

  constructor(module: string) {
    this.#worker = new Worker(module, { type: "module", name: READER_THREAD });
    this.#ready = new Promise((resolve) => this.#waiting.push(resolve));
    this.#worker.onmessage = ({ data }) => this.#waiting.shift()?.(data);
    this.#worker.onerror = (error) => {
      error.preventDefault();
      this.#hasFailed = true;
      for (const resolve of this.#waiting.splice(0)) resolve("[]");
    };
  }

  async read(orders: ReadingOrder[]): Promise<string> {
    await this.#ready;
    if (this.#hasFailed) return "[]";
    this.#worker.postMessage(orders);
    return new Promise((resolve) => this.#waiting.push(resolve));
  }

  end(): void {
    this.#worker.terminate();
  }
}

/** Has another thread parse while the caller stores. Gives a recording per file, in order, or null for "read it". */
export async function* readAhead(
  module: string,
  files: (ReadingOrder & { size: number })[],
): AsyncGenerator<Recording> {
  const batches: ReadingOrder[][] = [];
  let room = 0;
  for (const file of files) {
    if (room <= 0) {
      batches.push([]);
      room = BATCH_BYTES;
    }
    batches[batches.length - 1].push(file);
    room -= file.size;
  }
  const thread = new ReaderThread(module);
  try {
    const answers: Promise<string>[] = [];
    let asked = 0;
    for (const batch of batches) {
      for (; answers.length < BATCHES_AHEAD && asked < batches.length; asked++) {
        answers.push(asked % CALLERS_SHARE === 0 ? Promise.resolve("[]") : thread.read(batches[asked]));
      }
      const recordings: Recording[] = JSON.parse(await answers.shift()!);
      for (const at of batch.keys()) yield recordings[at] ?? null;
    }
  } finally {
    thread.end();
  }
}
