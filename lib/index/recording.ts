import type { SessionEvent } from "../agents/events.ts";
import { requireAgent } from "../agents/registry.ts";
import { type Entry, newReading, type Reading } from "../agents/source.ts";

export interface ReadingOrder {
  tool: string;
  home: string;
  entry: Entry;
}

/** A whole first pass over a file. Null if it failed: the index then reads the file itself, and reports why. */
export type Recording = Pick<Reading, "offset" | "facts" | "state" | "skipped"> & { events: SessionEvent[] } | null;

/** Recordings on their way between threads. JSON is quickest for small objects, a plain copy for long strings. */
export type Packed = [json: string, texts: string[]];

export async function recordAll(orders: ReadingOrder[]): Promise<Recording[]> {
  const recordings = [];
  for (const order of orders) recordings.push(await record(order).catch(() => null));
  return recordings;
}

async function record({ tool, home, entry }: ReadingOrder): Promise<Recording> {
  const events: SessionEvent[] = [];
  const reading = newReading(entry, home, (event) => events.push(event));
  await requireAgent(tool).read(reading);
  const { offset, facts, state, skipped } = reading;
  return { offset, facts, state, skipped, events };
}

function replaceTexts(recordings: Recording[], replace: (text: string) => string): Recording[] {
  for (const recording of recordings) {
    for (const event of recording?.events ?? []) {
      if (event.kind === "command") event.command = replace(event.command);
      else if (event.kind === "prompt" || event.kind === "reply") event.text = replace(event.text);
    }
  }
  return recordings;
}

export function pack(recordings: Recording[]): Packed {
  const texts: string[] = [];
  return [JSON.stringify(replaceTexts(recordings, (text) => (texts.push(text), ""))), texts];
}

export function unpack([json, texts]: Packed): Recording[] {
  let next = 0;
  return replaceTexts(JSON.parse(json), () => texts[next++]);
}
