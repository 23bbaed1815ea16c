import { readText, writeAtomic } from "../core/files.ts";
import { asArray, isObject, parseObject } from "../core/json.ts";
import { basename } from "../core/paths.ts";
import { clip, fingerprint } from "../core/text.ts";
import { cueOf, type Entries } from "./entries.ts";
import { historyStateDir } from "./shell_note.ts";

/** An entry that xmarks wrote. Commands are stored only as fingerprints, so `xd` leaves no text behind here. */
export interface OwnEntry {
  body: number;
  cue: number;
  /** The time in the entry. */
  time: number;
  used: number;
  lookAround: boolean;
  /** It was written by `--all`, so it does not count towards the limit and is never removed. */
  pinned: boolean;
  /** Its place and its neighbours' bodies, which identify it where the shell keeps no times. */
  place: number;
  before?: number;
  after?: number;
}

/** What xmarks has done to one history file. Without it, every entry counts as the user's. */
export interface Ledger {
  own: OwnEntry[];
  /** Fingerprints of the latest runs that were flushed, so that an entry which the user deletes is not added again. */
  flushed: number[];
  /** False in a ledger of 1.0, which put entries at the newest end. */
  atOldestEnd: boolean;
}

const REMEMBERED_RUNS = 20_000;

/** The paths of a history file's ledger, and of its backup from before the first flush. */
export function stateFiles(historyPath: string): { ledger: string; backup: string } {
  const name = `${clip(basename(historyPath).replace(/^\.+/, ""), 40)}-${fingerprint(historyPath).toString(36)}`;
  return { ledger: `${historyStateDir()}/${name}.json`, backup: `${historyStateDir()}/${name}.backup` };
}

export function readLedger(path: string): Ledger {
  const { own, flushed, atOldestEnd } = parseObject(readText(path) ?? "") ?? {};
  const entries = asArray(own).filter(isObject) as unknown as OwnEntry[];
  return {
    own: entries,
    flushed: asArray(flushed) as number[],
    atOldestEnd: atOldestEnd === true || entries.length === 0,
  };
}

export function writeLedger(path: string, { own, flushed, atOldestEnd }: Ledger): void {
  writeAtomic(path, JSON.stringify({ own, flushed: [...new Set(flushed)].slice(-REMEMBERED_RUNS), atOldestEnd }));
}

/** The entries that xmarks certainly wrote, by place. If the user typed the same text, its time or place differs. */
export function findOwn(entries: Entries, { own }: Ledger): Map<number, OwnEntry> {
  const sought = new Map(own.map((record) => [record.body, record]));
  const bodyAt = (place: number): number => fingerprint(entries.body(place));
  const found = new Map<number, OwnEntry>();
  for (const place of entries.withCues(own.map(({ cue }) => cue))) {
    const record = sought.get(bodyAt(place));
    if (!record) continue;
    const time = entries.time(place);
    const isOwn = time === undefined
      ? place <= record.place && (bodyAt(place - 1) === record.before || bodyAt(place + 1) === record.after)
      : time === record.time;
    if (isOwn && sought.delete(record.body)) found.set(place, record);
  }
  return found;
}

/** The record of the entry at `place`. `bodyAt` gives undefined outside the file. */
export function ownEntry(
  { time, used, lookAround, pinned }: Pick<OwnEntry, "time" | "used" | "lookAround" | "pinned">,
  place: number,
  bodyAt: (place: number) => string | undefined,
): OwnEntry {
  const body = bodyAt(place)!;
  const [before, after] = [bodyAt(place - 1), bodyAt(place + 1)].map((text) => text ? fingerprint(text) : undefined);
  return { body: fingerprint(body), cue: cueOf(body), time, used, lookAround, pinned, place, before, after };
}
