// Many new files are parsed on two threads. The main one works from the start of the list and stores all events. The
// other works from its end, and sends what each file gave.
import type { SessionEvent } from "../../agents/events.ts";
import { requireAgent } from "../../agents/registry.ts";
import { withErrorsOnly } from "../../agents/shared/printed_errors.ts";
import { type Entry, newReading, type Source } from "../../agents/source.ts";
import { noteStep } from "../../core/debug.ts";
import type { Followed } from "./roots.ts";

export const READER_THREAD: string = "xmarks-reader";

interface Order {
  files: { tool: string; home: string; entry: Entry }[];
  /** How many files neither thread has taken, in shared memory. */
  unclaimed: Int32Array;
}

/** A file's place in the list and what reading it gave, as JSON, which crosses threads faster than objects do. */
type Delivery = [nth: number, json: string] | "ready" | "done";

function claim(unclaimed: Int32Array): boolean {
  return Atomics.sub(unclaimed, 0, 1) > 0;
}

/** Calls `store` for the files that one of the threads could read. `replay` takes the place of the source's reader. */
export async function readOnTwoThreads(
  files: Followed[],
  store: (nth: number, replay?: Source["read"]) => Promise<void>,
): Promise<void> {
  const unclaimed = new Int32Array(new SharedArrayBuffer(4)).fill(files.length);
  const order: Order = {
    files: files.map(({ source, home, entry }) => ({ tool: source.name, home, entry })),
    unclaimed,
  };
  const worker = new Worker(Deno.mainModule, { type: "module", name: READER_THREAD });
  const delivered: Exclude<Delivery, string>[] = [];
  const done = Promise.withResolvers<void>();
  worker.onmessage = ({ data }: MessageEvent<Delivery>) =>
    data === "ready" ? worker.postMessage(order) : data === "done" ? done.resolve() : delivered.push(data);
  worker.onerror = (error) => done.resolve(error.preventDefault());
  let fromOther = 0;
  const storeDelivered = async (): Promise<void> => {
    for (const [nth, json] of delivered.splice(0)) {
      fromOther++;
      await store(nth, (reading) => {
        const { events, ...result } = JSON.parse(json);
        Object.assign(reading, result);
        events.forEach(reading.emit);
      });
    }
  };
  try {
    for (let nth = 0; claim(unclaimed); nth++) {
      await store(nth);
      // Messages arrive only on a turn of the event loop. A timer would load Node's layer, and take a millisecond.
      await Deno.lstat("/");
      await storeDelivered();
    }
    await done.promise;
    await storeDelivered();
    noteStep(`reading ${files.length} files, of which the second thread parsed ${fromOther}`);
  } finally {
    worker.terminate();
  }
}

/** What the second thread runs. */
export function serveReadings(): void {
  const scope = globalThis as unknown as {
    onmessage(message: MessageEvent<Order>): void;
    postMessage(delivery: Delivery): void;
  };
  scope.onmessage = async ({ data: { files, unclaimed } }) => {
    while (claim(unclaimed)) {
      const { tool, home, entry } = files.pop()!;
      const events: SessionEvent[] = [];
      const reading = newReading(entry, home, (event) => events.push(withErrorsOnly(event)));
      try {
        await requireAgent(tool).read(reading);
        scope.postMessage([files.length, JSON.stringify({ ...reading, events })]);
      } catch {
        // The main thread tries the file again, and reports what is wrong with it.
      }
    }
    scope.postMessage("done");
  };
  scope.postMessage("ready");
}
