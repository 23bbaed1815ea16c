import type { SessionEvent } from "../agents/events.ts";
import { requireAgent } from "../agents/registry.ts";
import { type Entry, newReading, type Reading } from "../agents/source.ts";

export interface ReadingOrder {
  tool: string;
  home: string;
  entry: Entry;
}

/** A whole first pass over a file. Null if it failed: the main thread then reads the file itself, and reports why. */
export type Recording = Pick<Reading, "offset" | "facts" | "state" | "skipped"> & { events: SessionEvent[] } | null;

interface ThreadScope {
  onmessage(message: MessageEvent<ReadingOrder[]>): void;
  postMessage(recordings: string): void;
}

/** Answers each batch of orders, in turn, with the recordings as JSON. */
export function serveReadings(): void {
  const scope = globalThis as unknown as ThreadScope;
  let previous = Promise.resolve();
  scope.onmessage = ({ data: orders }) => {
    previous = previous.then(async () => {
      const recordings = [];
      for (const order of orders) recordings.push(await record(order).catch(() => null));
      scope.postMessage(JSON.stringify(recordings));
    });
  };
  scope.postMessage("");
}

async function record({ tool, home, entry }: ReadingOrder): Promise<Recording> {
  const events: SessionEvent[] = [];
  const reading = newReading(entry, home, (event) => events.push(event));
  await requireAgent(tool).read(reading);
  const { offset, facts, state, skipped } = reading;
  return { offset, facts, state, skipped, events };
}
