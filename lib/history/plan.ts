import { concatBytes, toBytes } from "../files.ts";
import type { Candidate } from "./candidates.ts";
import { findOwn, type Ledger, placeOwn } from "./ledger.ts";
import { withinShare } from "./share.ts";
import { byteText, type HistoryEntry } from "./shells/format.ts";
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

function firstLine(text: string): string {
  const end = text.indexOf("\n");
  return end < 0 ? text : text.slice(0, end);
}

/** An entry for each candidate that the file has already, in any of its forms. */
function findPresent(
  text: string,
  entries: HistoryEntry[],
  forms: { body: string; candidate: Candidate }[],
): Map<Candidate, HistoryEntry> {
  // bash reads each line of a raw script as an entry, so the rest of a form is compared with the file.
  const byFirstLine = Map.groupBy(forms, ({ body }) => firstLine(body));
  const present = new Map<Candidate, HistoryEntry>();
  for (const entry of entries) {
    for (const { body, candidate } of byFirstLine.get(firstLine(entry.body)) ?? []) {
      if (!present.has(candidate) && text.startsWith(`${body}\n`, entry.bodyStart)) present.set(candidate, entry);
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
  const entries = format.entries(text);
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
    text,
    entries,
    wanted.flatMap((candidate) => {
      const { body, command, original } = candidate;
      const others = format.otherBodies(command);
      if (original !== command) others.push(format.body(original, options), ...format.otherBodies(original));
      return [...new Set([body, ...others.map(byteText)])].map((body) => ({ body, candidate }));
    }),
  );
  for (const [{ used }, entry] of present) {
    const record = own.get(entry);
    if (record) own.set(entry, { ...record, used: Math.max(record.used, used), pinned: record.pinned || liftsShare });
  }

  const absent = wanted.filter((candidate) => !present.has(candidate));
  const held = Array.from(own, ([entry, record]) => {
    return { ...record, entry, lines: countLines(text.slice(entry.start, entry.end)) };
  });
  const userLines = held.reduce((lines, claim) => lines - claim.lines, countLines(text));
  const movable = held.filter(({ pinned }) => !pinned);
  const granted = withinShare([...movable, ...absent], userLines);
  const added = liftsShare ? absent : absent.filter((claim) => granted.has(claim));
  const makesRoom = added.length > 0 && !liftsShare;
  const removed = new Set(makesRoom ? movable.filter((claim) => !granted.has(claim)).map(({ entry }) => entry) : []);

  const after = [...removed.size > 0 ? entries.filter((entry) => !removed.has(entry)) : entries, ...added];
  return {
    addition: concatBytes([toBytes(closing), ...added.flatMap(({ parts }) => parts)]),
    remainder: removed.size > 0 ? without(bytes, removed) : undefined,
    ledger: {
      own: placeOwn(after, (entry) => "parts" in entry ? entry : own.get(entry)),
      flushed: [...ledger.flushed, ...[...present.keys(), ...added].map(({ run }) => run)],
    },
    written: added.length,
    removed: removed.size,
    present: present.size,
    crowded: absent.length - added.length,
  };
}

function without(bytes: Uint8Array, entries: Iterable<HistoryEntry>): Uint8Array[] {
  const parts: Uint8Array[] = [];
  let from = 0;
  for (const { start, end } of entries) {
    parts.push(bytes.subarray(from, start));
    from = end;
  }
  return [...parts, bytes.subarray(from)];
}
