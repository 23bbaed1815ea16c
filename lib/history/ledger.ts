import { readText, writeAtomic } from "../files.ts";
import { asArray, isObject, parseObject } from "../json.ts";
import { basename } from "../paths.ts";
import { clip, fingerprint } from "../text.ts";
import { historyStateDir } from "./shell_note.ts";
import type { HistoryEntry } from "./shells/format.ts";

/** An entry that xmarks wrote. Bodies are stored as fingerprints, so no text outlives `xd`. */
export interface OwnEntry {
  body: number;
  /** The time in the entry. */
  time: number;
  used: number;
  lookAround: boolean;
  /** Written by `--all`: outside the share, and never removed. */
  pinned: boolean;
  /** Its place and its neighbours' bodies, which identify it where the shell keeps no times. */
  place: number;
  before?: number;
  after?: number;
}

/** What xmarks has done to one history file. Without it, every entry counts as the user's. */
export interface Ledger {
  own: OwnEntry[];
  /** The latest runs that were dealt with, so that what the user deletes does not come back by itself. */
  flushed: number[];
}

const REMEMBERED_RUNS = 20_000;

/** The ledger and the copy from before the first flush. */
export function stateFiles(historyPath: string): { ledger: string; backup: string } {
  const name = `${clip(basename(historyPath).replace(/^\.+/, ""), 40)}-${fingerprint(historyPath).toString(36)}`;
  return { ledger: `${historyStateDir()}/${name}.json`, backup: `${historyStateDir()}/${name}.backup` };
}

export function readLedger(path: string): Ledger {
  const { own, flushed } = parseObject(readText(path) ?? "") ?? {};
  return { own: asArray(own).filter(isObject) as unknown as OwnEntry[], flushed: asArray(flushed) as number[] };
}

export function writeLedger(path: string, { own, flushed }: Ledger): void {
  writeAtomic(path, JSON.stringify({ own, flushed: [...new Set(flushed)].slice(-REMEMBERED_RUNS) }));
}

function bodyAt(entries: Pick<HistoryEntry, "body">[], place: number): number | undefined {
  return entries[place] && fingerprint(entries[place].body);
}

/** The entries that are still surely ours. The same text that the user typed has another time or place. */
export function findOwn(entries: HistoryEntry[], { own }: Ledger): Map<HistoryEntry, OwnEntry> {
  const sought = new Map(own.map((record) => [record.body, record]));
  const found = new Map<HistoryEntry, OwnEntry>();
  for (let place = 0; place < entries.length && sought.size > 0; place++) {
    const entry = entries[place];
    const record = sought.get(fingerprint(entry.body));
    if (!record) continue;
    const isBeside = (step: number, body?: number): boolean =>
      body !== undefined && bodyAt(entries, place + step) === body;
    const isOwn = entry.time === undefined
      ? place <= record.place && (isBeside(-1, record.before) || isBeside(1, record.after))
      : entry.time === record.time;
    if (isOwn && sought.delete(record.body)) found.set(entry, record);
  }
  return found;
}

/** The records for a file that now has these entries. */
export function placeOwn<Entry extends Pick<HistoryEntry, "body">>(
  entries: Entry[],
  recordOf: (entry: Entry) => Pick<OwnEntry, "time" | "used" | "lookAround" | "pinned"> | undefined,
): OwnEntry[] {
  const own: OwnEntry[] = [];
  entries.forEach((entry, place) => {
    const record = recordOf(entry);
    if (!record) return;
    const { time, used, lookAround, pinned } = record;
    const [before, body, after] = [-1, 0, 1].map((step) => bodyAt(entries, place + step));
    own.push({ body: body!, time, used, lookAround, pinned, place, before, after });
  });
  return own;
}
