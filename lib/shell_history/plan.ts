import { concatBytes, toBytes } from "../core/files.ts";
import type { Candidate } from "./candidates.ts";
import { cueOf, Entries } from "./entries.ts";
import { findOwn, type Ledger, ownEntry } from "./ledger.ts";
import { withinShare } from "./share.ts";
import { byteText, type Framing, type HistoryFormat } from "./shells/format.ts";
import type { Target } from "./target.ts";

/** What one flush does to a file. */
export interface Plan {
  /** The new content. Absent if the file stays as it is. */
  content?: Uint8Array[];
  ledger: Ledger;
  written: number;
  removed: number;
  present: number;
  crowded: number;
}

function countLines(text: string): number {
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

/**
 * Decides what to add and remove. Agents' entries go to the start of the file, which the Up key reaches last and the
 * shell trims first. With `pins`, new commands go to the end instead, and nothing is removed.
 */
export function planFlush(
  target: Target,
  bytes: Uint8Array,
  ledger: Ledger,
  candidates: Candidate[],
  pins: boolean,
): Plan {
  const { format, options, size = Infinity } = target;
  let text = byteText(bytes);
  let closing = text === "" || text.endsWith("\n") ? "" : "\n";
  closing += format.closing?.(text.slice(-2) + closing) ?? "";
  text += closing;
  const entries = new Entries(text, format);
  const own = findOwn(entries, ledger);
  const present = findPresent(entries, candidates.flatMap((candidate) => formsOf(candidate, target)));
  for (const [{ used }, place] of present) {
    const record = own.get(place);
    if (record) own.set(place, { ...record, used: Math.max(record.used, used), pinned: record.pinned || pins });
  }

  const now = Date.now();
  const absent = candidates.filter((candidate) => !present.has(candidate)).map((candidate) => {
    const encoded = format.body(candidate.command, options);
    // fish hides entries from the future.
    const time = Math.floor(Math.min(candidate.used || now, now) / 1000);
    return { ...candidate, encoded, time, pinned: pins };
  });
  const movable = [...own].filter(([, { pinned }]) => !pinned)
    .map(([place, record]) => ({ ...record, place, encoded: bytes.subarray(...entries.bodyRange(place)) }));
  const moved = new Set(movable.map(({ place }) => place));
  const remainder = without(bytes, movable.map(({ place }) => entries.range(place)));
  const rest = byteText(concatBytes(remainder));
  const frame = format.framing(rest, "oldest", options);
  const lines = (encoded: Uint8Array): number => countLines(byteText(encoded) + frame(1).join(""));

  const claims = [...movable, ...pins ? [] : absent].map((claim) => ({ ...claim, lines: lines(claim.encoded) }));
  const userLines = [...own.keys()].reduce(
    (count, place) => count - countLines(text.slice(...entries.range(place))),
    countLines(text),
  );
  const granted = withinShare(claims, userLines, size - entries.length + movable.length);
  const newcomers = claims.slice(movable.length).filter((claim) => granted.has(claim));
  // Entries are removed only to make room for new ones.
  const staying = claims.slice(0, movable.length).filter((claim) => newcomers.length === 0 || granted.has(claim));
  // An open zsh with SHARE_HISTORY imports every entry that is not older than the last one it read. So ours are dated
  // before all others.
  const latestTime = earliestTime(rest, format) - 1;
  const oldest = [...staying, ...newcomers].map((entry) => ({
    ...entry,
    time: Math.max(1, Math.min(entry.time, latestTime)),
  }));
  const newest = pins ? absent : [];
  const added = pins ? absent : absent.filter((_, nth) => granted.has(claims[movable.length + nth]));

  const kept = Array.from({ length: entries.length }, (_, place) => place).filter((place) => !moved.has(place));
  const bodyAt = (place: number): string | undefined => {
    const placed = oldest[place] ?? newest[place - oldest.length - kept.length];
    return placed ? byteText(placed.encoded) : entries.body(kept[place - oldest.length] ?? -1);
  };
  const isInPlace = added.length === 0 &&
    movable.every(({ place, time }, nth) => place === nth && time === oldest[nth].time);
  return {
    content: isInPlace ? undefined : [
      ...framed(oldest, frame),
      ...remainder,
      ...newest.length > 0 ? [toBytes(closing), ...framed(newest, format.framing(rest, "newest", options))] : [],
    ],
    ledger: {
      own: [
        ...oldest.map((entry, place) => ownEntry(entry, place, bodyAt)),
        ...kept.flatMap((place, nth) => own.has(place) ? [ownEntry(own.get(place)!, oldest.length + nth, bodyAt)] : []),
        ...newest.map((entry, nth) => ownEntry(entry, oldest.length + kept.length + nth, bodyAt)),
      ],
      flushed: [...ledger.flushed, ...[...present.keys(), ...added].map(({ run }) => run)],
      atOldestEnd: true,
    },
    written: added.length,
    removed: movable.length - staying.length,
    present: present.size,
    crowded: absent.length - added.length,
  };
}

/** Every form in which the file may already have the command. */
function formsOf(candidate: Candidate, { format, options }: Target): { body: string; candidate: Candidate }[] {
  const bodies = [...new Set([candidate.command, candidate.original])]
    .flatMap((command) => [format.body(command, options), ...format.otherBodies(command)]);
  return [...new Set(bodies.map(byteText))].map((body) => ({ body, candidate }));
}

function framed(entries: { time: number; encoded: Uint8Array }[], frame: Framing): Uint8Array[] {
  return entries.flatMap(({ time, encoded }) => {
    const [head, tail] = frame(time);
    return [toBytes(head), encoded, toBytes(tail)];
  });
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

/** In seconds. Infinity for a file without times. */
function earliestTime(text: string, { timePattern }: HistoryFormat): number {
  return text.matchAll(new RegExp(timePattern, "gm")).reduce(
    (earliest, [, digits]) => Math.min(earliest, Number(digits)),
    Infinity,
  );
}
