import type { ReadingOrder, Recording } from "./reader_thread.ts";
import { READER_THREAD } from "./thread_name.ts";

const MOST_THREADS = 2;
const BATCH_BYTES = 6 * 1024 * 1024;
const BATCHES_AHEAD = 3;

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

/** Has other threads parse the files while the caller stores them. Gives one recording per file, in order. */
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
  const count = Math.min(MOST_THREADS, navigator.hardwareConcurrency);
  const threads = Array.from({ length: count }, () => new ReaderThread(module));
  try {
    const answers: Promise<string>[] = [];
    let asked = 0;
    for (const batch of batches) {
      for (; answers.length < count * BATCHES_AHEAD && asked < batches.length; asked++) {
        answers.push(threads[asked % count].read(batches[asked]));
      }
      const recordings: Recording[] = JSON.parse(await answers.shift()!);
      for (const at of batch.keys()) yield recordings[at] ?? null;
    }
  } finally {
    for (const thread of threads) thread.end();
  }
}
