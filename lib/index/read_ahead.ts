import { type Packed, type ReadingOrder, recordAll, type Recording, unpack } from "./recording.ts";
import { READER_THREAD } from "./thread_name.ts";

const BATCH_BYTES = 3 * 1024 * 1024;
/** Enough that the thread never runs dry while the caller is busy. */
const THREADS_BACKLOG = 6;
const MOST_BATCHES_HELD = 24;

interface Batch {
  orders: ReadingOrder[];
  /** Set once it is parsed. */
  recordings?: Recording[];
}

/** One thread, which answers in the order it is asked. If it fails, every answer is empty. More cost 100 MB each. */
class ReaderThread {
  readonly backlog: Batch[] = [];
  isReady = false;
  onAnswer = (): void => {};
  readonly #worker: Worker;

  constructor(module: string) {
    this.#worker = new Worker(module, { type: "module", name: READER_THREAD });
    this.#worker.onmessage = ({ data }: MessageEvent<Packed>) => {
      if (this.isReady) this.backlog.shift()!.recordings = unpack(data);
      this.isReady = true;
      this.onAnswer();
    };
    this.#worker.onerror = (error) => {
      error.preventDefault();
      this.isReady = false;
      for (const batch of this.backlog.splice(0)) batch.recordings = [];
      this.onAnswer();
    };
  }

  give(batch: Batch): void {
    this.backlog.push(batch);
    this.#worker.postMessage(batch.orders);
  }

  end(): void {
    this.#worker.terminate();
  }
}

function inBatches(files: (ReadingOrder & { size: number })[]): Batch[] {
  const batches: Batch[] = [];
  let room = 0;
  for (const file of files) {
    if (room <= 0) {
      batches.push({ orders: [] });
      room = BATCH_BYTES;
    }
    batches[batches.length - 1].orders.push(file);
    room -= file.size;
  }
  return batches;
}

/** Gives a recording for each file, in order. Another thread parses ahead; this one joins in rather than wait for it. */
export async function* readAhead(
  module: string,
  files: (ReadingOrder & { size: number })[],
): AsyncGenerator<Recording> {
  const thread = new ReaderThread(module);
  const unassigned = inBatches(files);
  const assigned: Batch[] = [];
  const assign = (): Batch | undefined => {
    const batch = assigned.length < MOST_BATCHES_HELD ? unassigned.shift() : undefined;
    if (batch) assigned.push(batch);
    return batch;
  };
  try {
    while (assigned.length + unassigned.length > 0) {
      await takeMessages();
      for (let batch; thread.isReady && thread.backlog.length < THREADS_BACKLOG && (batch = assign());) {
        thread.give(batch);
      }
      if (assigned[0]?.recordings) {
        const { orders, recordings = [] } = assigned.shift()!;
        for (const at of orders.keys()) yield recordings[at] ?? null;
        continue;
      }
      const own = assign();
      if (own) own.recordings = await recordAll(own.orders);
      else await new Promise<void>((resolve) => thread.onAnswer = resolve);
    }
  } finally {
    thread.end();
  }
}

/** One turn of the event loop, without a timer's delay. */
async function takeMessages(): Promise<void> {
  await Deno.lstat("/");
}
