import { concatBytes, toBytes } from "../files.ts";
import type { Candidate } from "./candidates.ts";
import { cueOf, Entries } from "./entries.ts";
import { findOwn, type Ledger, type OwnEntry, ownEntry } from "./ledger.ts";
import { withinShare } from "./share.ts";
import { byteText } from "./shells/format.ts";
import type { Target } from "./target.ts";

/** What one flush does to a file. */
export interface Plan {
  /** To go at the end of the file. */
  addition: Uint8Array;
  /** What stays of the file, if entries must go. */
  remainder?: Uint8Array[];
  ledger: Ledger;
  written: number;
  removed: number;
  present: number;
  crowded: number;
}

export function countLines(text: string): number {
  let lines = 0;
  for (let at = 0; (at = text.indexOf("\n", at) + 1) > 0;) lines++;
  return lines;
}

/** The place of each candidate that the file has already, in any of its forms. */
function findPresent(entries: Entries, forms: { body: string; candidate: Candidate }[]): Map<Candidate, number> {
  const byCue = Map.groupBy(forms, ({ body }) => cueOf(body));
  const present = new Map<Candidate, number>();
  for (const place of entries.withCues(byCue.keys())) {
    for (const { body, candidate } of byCue.get(cueOf(entries.body(place)))!) {
      if (!present.has(candidate) && entries.startsWithLines(place, body)) present.set(candidate, place);
    }
  }
  return present;
}

/** Decides what to add and remove. With `liftsShare`, everything is added and nothing removed. */
export function planFlush(
  { format, options }: Target,
  bytes: Uint8Array,
  ledger: Ledger,
  candidates: Candidate[],
  liftsShare: boolean,
): Plan {
  let text = byteText(bytes);
  let closing = text === "" || text.endsWith("\n") ? "" : "\n";
  closing += format.closing?.(text.slice(-2) + closing) ?? "";
  text += closing;
  const entries = new Entries(text, format);
  const own = findOwn(entries, ledger);
  const frame = format.framing(text);

  const now = Date.now();
  const wanted = candidates.map((candidate) => {
    // fish hides entries from the future.
    const time = Math.max(1, Math.floor(Math.min(candidate.used || now, now) / 1000));
    const [head, tail] = frame(time);
    const encoded = format.body(candidate.command, options);
    const body = byteText(encoded);
    const parts = [toBytes(head), encoded, toBytes(tail)];
    return { ...candidate, time, body, parts, lines: countLines(head + body + tail), pinned: liftsShare };
  });
  const present = findPresent(
    entries,
    wanted.flatMap((candidate) => {
      const { body, command, original } = candidate;
      const others = format.otherBodies(command);
      if (original !== command) others.push(format.body(original, options), ...format.otherBodies(original));
      return [...new Set([body, ...others.map(byteText)])].map((body) => ({ body, candidate }));
    }),
  );
  for (const [{ used }, place] of present) {
    const record = own.get(place);
    if (record) own.set(place, { ...record, used: Math.max(record.used, used), pinned: record.pinned || liftsShare });
  }

  const absent = wanted.filter((candidate) => !present.has(candidate));
  const held = Array.from(own, ([place, record]) => {
    return { ...record, place, lines: countLines(text.slice(...entries.range(place))) };
  });
  const userLines = held.reduce((lines, claim) => lines - claim.lines, countLines(text));
  const movable = held.filter(({ pinned }) => !pinned);
  const granted = withinShare([...movable, ...absent], userLines);
  const added = liftsShare ? absent : absent.filter((claim) => granted.has(claim));
  const makesRoom = added.length > 0 && !liftsShare;
  const removed = new Set(makesRoom ? movable.filter((claim) => !granted.has(claim)).map(({ place }) => place) : []);

  // The old place of each entry that stays, by its new place.
  const kept: number[] = [];
  const stay: [OwnEntry, number][] = [];
  for (let place = 0; place < entries.length; place++) {
    if (removed.has(place)) continue;
    if (own.has(place)) stay.push([own.get(place)!, kept.length]);
    kept.push(place);
  }
  const bodyAt = (place: number): string | undefined =>
    place < kept.length ? entries.body(kept[place]) : added[place - kept.length]?.body;
  return {
    addition: concatBytes([toBytes(closing), ...added.flatMap(({ parts }) => parts)]),
    remainder: removed.size > 0 ? without(bytes, Array.from(removed, (place) => entries.range(place))) : undefined,
    ledger: {
      own: [
        ...stay.map(([record, place]) => ownEntry(record, place, bodyAt)),
        ...added.map((record, nth) => ownEntry(record, kept.length + nth, bodyAt)),
      ],
      flushed: [...ledger.flushed, ...[...present.keys(), ...added].map(({ run }) => run)],
    },
    written: added.length,
    removed: removed.size,
    present: present.size,
    crowded: absent.length - added.length,
  };
}

function without(bytes: Uint8Array, ranges: [number, number][]): Uint8Array[] {
  const parts: Uint8Array[] = [];
  let from = 0;
  for (const [start, end] of ranges) {
    parts.push(bytes.subarray(from, start));
    from = end;
  }
  return [...parts, bytes.subarray(from)];
}
