// Dates as people type them.
import { UsageError } from "../errors.ts";
import { oneLine } from "../text.ts";
import { parseAge } from "./ages.ts";
import { type Clock, splitClock } from "./clock.ts";
import { type Days, daysFrom, parseDays, type Recurring } from "./days.ts";

/** The first and last millisecond of a stretch of time. They are equal for an age such as `3d`. */
export interface Period {
  first: number;
  last: number;
}

/** How far back a recurring date is looked for. The last February 29 can be eight years ago. */
const MOST_ROUNDS = 8;
const LONGEST_TEXT = 100;

/**
 * The time that a text such as `3d`, `last friday`, `in March` or `2026-12-01 9:30` covers, or undefined if it is not
 * clearly a date. A day, week, month or year is covered in full. A recurring name, such as `friday`, means the latest
 * one that has begun.
 */
export function parsePeriod(text: string, now: number = Date.now()): Period | undefined {
  try {
    return requirePeriod(text, now);
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}

/**
 * Like `parsePeriod`, but throws a `UsageError` that says what is wrong. Pass `range` when the text is the end of a
 * range, so that it is not put before the start: on a Wednesday, `monday` to `friday` ends on the coming Friday.
 */
export function requirePeriod(typed: string, now: number = Date.now(), range?: { start?: number }): Period {
  const text = oneLine(typed.normalize("NFKC"));
  const period = text.length > LONGEST_TEXT ? undefined : momentOf(text, now) ?? calendarPeriod(text, now, range);
  if (period && !Number.isNaN(period.first + period.last)) return period;
  throw new UsageError(`"${typed}" is not a date; try 3d, friday, "last week", "Dec 1" or "2026-07-20 9:30"`);
}

/** An age, or seconds since 1970 as git writes them. */
function momentOf(text: string, now: number): Period | undefined {
  const seconds = /^(?:@(\d{1,11})|(\d{9,10}))(?: [+-]\d{4})?$/.exec(text);
  const age = /^now$/i.test(text) ? 0 : parseAge(text.replace(/^(in|within) (?=the )/i, ""));
  if (seconds) {
    const first = Number(seconds[1] ?? seconds[2]) * 1000;
    return { first, last: first + 999 };
  }
  return age === undefined ? undefined : { first: now - age, last: now - age };
}

function calendarPeriod(text: string, now: number, range?: { start?: number }): Period | undefined {
  const spelled = text.toLowerCase().replace(/(?<=[a-z]{2})[._](?=[a-z])|,/g, " ")
    .replace(/^tonight$/, "today night").replace(/^last (?=night$|evening$)/, "yesterday ")
    .replace(/^this (?=morning$|afternoon$|evening$)/, "today ");
  const { clock, rest } = splitClock(spelled);
  const date = oneLine(rest.replace(/\b(at|in|on|of|the|during)\b/g, ""));
  const today = daysFrom(new Date(now), 0).start;
  const isClockAlone = clock !== undefined && date === "";
  const days: Days | Recurring | undefined = isClockAlone ? (ago) => daysFrom(today, -ago) : parseDays(date, today);
  if (typeof days !== "function") return periodOf(days, clock);

  const rounds = Array.from({ length: MOST_ROUNDS + 2 }, (_, nth) => periodOf(days(nth - 1), clock) ?? []).flat();
  const latest = rounds.find(({ first }) => first <= now);
  // A range that ends at a bare time of day, and has no start, ends today.
  const start = range?.start ?? (range && isClockAlone ? today.getTime() : -Infinity);
  return latest && latest.last < start ? rounds.findLast(({ last }) => last >= start) ?? latest : latest;
}

/** Combines days with a time of day. Undefined if there are no days, or if a time comes with more than one day. */
function periodOf(days: Days | undefined, clock: Clock | undefined): Period | undefined {
  if (!days || !clock) return days && { first: days.start.getTime(), last: days.end.getTime() - 1 };
  if (daysFrom(days.start, 0).end < days.end) return undefined;
  const { start, length, offset } = clock;
  const [year, month, day] = [days.start.getFullYear(), days.start.getMonth(), days.start.getDate()];
  const at = (time: number): number =>
    offset === undefined
      ? new Date(year, month, day, 0, 0, 0, time).getTime()
      : Date.UTC(year, month, day) + time - offset;
  return { first: at(start), last: at(start + length - 1) };
}
