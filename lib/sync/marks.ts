// Each star, note, tag and summary has the time of its last change, and the later one wins. A change is always given a
// later time than the value that it replaces, so a wrong clock matters only between changes that had not yet met.
import { asArray, asInteger, asObject, asText, type JsonObject, parseObject } from "../core/json.ts";
import { fingerprint } from "../core/text.ts";
import { marksOf, type SessionRow } from "../marks/rows.ts";
import { textsIn } from "./state_files.ts";

/** The value is null where the mark was taken away. */
export type Marks = Record<string, [time: number, value: string | null]>;
/**
 * The marks as the ledger stores them, with a digest in place of each value. A value with another digest was edited by
 * hand.
 */
export type Stamps = Record<string, [time: number, print: number]>;

export const DELETED: string = "deleted";
/** The prefix in the name of every note that a session has ever had. */
const ANY_NOTE = "note ";
const TAG = "tag ";
/** The time given to a mark that is older than the first sync and has no time of its own. */
export const LONG_AGO: number = 1;
const NAME = /^(?:deleted|starred|note|summary|bookmarks|(?:note|tag) \w+)$/;

function printOf(value: string | null): number {
  return value === null ? 0 : fingerprint(value);
}

export function stampsOf(marks: Marks): Stamps {
  return Object.fromEntries(Object.entries(marks).map(([name, [time, value]]) => [name, [time, printOf(value)]]));
}

/** The mark that a value has now. If it is not the one that `stamp` stands for, it changed at `changedAt`. */
export function markNow(stamp: Stamps[string] | undefined, value: string | null, changedAt: number): Marks[string] {
  const [time, print] = stamp ?? [0, 0];
  return [print === printOf(value) ? time : Math.max(changedAt, time + 1), value];
}

/**
 * The marks in a row, and the stamps to store for them. `editedAt` is used for a change that has no time of its own. If
 * it is not given, the row counts as lost instead of edited, and the other machines give back what it had.
 */
export function marksIn(
  row: JsonObject | undefined,
  stamps: Stamps,
  editedAt?: number,
): { marks: Marks; stamps: Stamps } {
  const values = marksOf(row);
  const bookmarks = textsIn([row?.names, row?.name].flat());
  if (bookmarks.length > 0) values.set("bookmarks", JSON.stringify([...new Set(bookmarks)]));
  const times = asObject(row?.changed_at);
  const marks: Marks = {};
  const tags = [...values.keys()].filter((name) => name.startsWith(TAG));
  for (const name of new Set([...values.keys(), ...Object.keys(stamps), ...Object.keys(times)])) {
    const [value, noted] = [values.get(name) ?? null, asInteger(times[name]) ?? 0];
    if (!NAME.test(name) || name === DELETED || name.startsWith(ANY_NOTE)) continue;
    if (value === null && (editedAt === undefined || !isRetractable(name))) continue;
    const changedAt = (editedAt ?? LONG_AGO) + Math.max(0, tags.indexOf(name));
    marks[name] = noted > (stamps[name]?.[0] ?? 0) ? [noted, value] : markNow(stamps[name], value, changedAt);
  }

  const notes = textsIn([...asArray(row?.earlier_notes), row?.note]);
  for (const [nth, note] of notes.entries()) {
    const name = ANY_NOTE + fingerprint(note).toString(36);
    marks[name] = [stamps[name]?.[0] ?? (marks.note?.[0] ?? 0) - notes.length + nth, note];
  }
  // An earlier note that the user took out of the row keeps its stamp, so that it does not come back.
  const takenOut = Object.entries(stamps).filter(([name, [, print]]) =>
    row && name.startsWith(ANY_NOTE) && print !== stamps.note?.[1]
  );
  return { marks, stamps: { ...Object.fromEntries(takenOut), ...stampsOf(marks) } };
}

function isRetractable(name: string): boolean {
  return name === "starred" || name === "note" || name.startsWith(TAG);
}

/** The marks that take a session out of a filter. They hold no text. */
export function retractions(marks: Marks): Marks {
  const isRetraction = ([name, [, value]]: [string, Marks[string]]): boolean =>
    name === DELETED ? value !== null : value === null && name !== "note";
  return Object.fromEntries(Object.entries(marks).filter(isRetraction));
}

/** Those of `theirs` that win over ours. */
export function laterMarks(theirs: Marks, ours: Marks, stamps: Stamps): Marks {
  const wins = ([name, [time, value]]: [string, Marks[string]]): boolean => {
    if (!ours[name]) return !stamps[name];
    const [ownTime, own] = ours[name];
    return time === ownTime ? (value ?? "") > (own ?? "") : time > ownTime;
  };
  return Object.fromEntries(Object.entries(theirs).filter(wins));
}

/** The row with exactly these marks. */
export function withMarks(row: SessionRow, marks: Marks): SessionRow {
  const valuesOf = (start: string): string[] =>
    Object.entries(marks).filter(([name]) => name.startsWith(start))
      .sort(([one, [a]], [other, [b]]) => a - b || (one < other ? -1 : 1)).flatMap(([, [, value]]) => value ?? []);
  const orAbsent = (list: string[]): string[] | undefined => list.length > 0 ? list : undefined;
  const note = marks.note?.[1] ?? null;
  const [summary, detail, until] = listIn(marks.summary);
  const names = textsIn(listIn(marks.bookmarks));
  const times = Object.entries(marks).filter(([name, [time]]) => !name.startsWith(ANY_NOTE) && time > LONG_AGO);
  return {
    ...row,
    starred: Boolean(marks.starred?.[1]),
    note,
    earlier_notes: orAbsent(valuesOf(ANY_NOTE).filter((text) => text !== note)),
    tags: orAbsent(valuesOf(TAG)),
    ...asText(summary) && {
      summary: summary as string,
      summary_source: "model",
      detail: asText(detail),
      summarized_until: asInteger(until),
    },
    ...names.length > 0 && { name: names.at(-1), names: names.length > 1 ? names : undefined },
    changed_at: times.length > 0 ? Object.fromEntries(times.map(([name, [time]]) => [name, time])) : undefined,
  };
}

function listIn(mark: Marks[string] | undefined): unknown[] {
  return asArray(parseObject(`{"list":${mark?.[1] ?? null}}`)?.list);
}

/** The marks from another machine that have the right form. */
export function checkedMarks(value: unknown): Marks {
  const isSound = ([name, mark]: [string, unknown]): boolean => {
    const [time, text] = asArray(mark);
    return NAME.test(name) && asInteger(time) !== undefined && (text === null || asText(text) !== undefined);
  };
  return Object.fromEntries(Object.entries(asObject(value)).filter(isSound)) as Marks;
}
