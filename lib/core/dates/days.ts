import { UsageError } from "../errors.ts";
import { DAY, WEEKDAYS } from "../time.ts";
import { parseAge } from "./ages.ts";

/** A range of whole days. Both dates are local midnights, and `end` is the first day after the range. */
export interface Days {
  start: Date;
  end: Date;
}

/**
 * A date that recurs, such as `friday`. Gives its days `roundsAgo` weeks, months or years ago, or undefined if there
 * were none, as with February 29.
 */
export type Recurring = (roundsAgo: number) => Days | undefined;

export const MONTHS: string[] = "january february march april may june july august september october november december"
  .split(" ");
const DAYS_AGO: Record<string, number> = { tomorrow: -1, today: 0, yesterday: 1, "day before yesterday": 2 };
const LEAP_YEAR = 2024;

/** Reads a lower-case date that has no time of day and no small words such as `the`. */
export function parseDays(text: string, today: Date): Days | Recurring | undefined {
  return relativeDays(text, today) ?? numberedDays(text, today) ?? namedDays(text, today);
}

/** A range of `count` days that starts `shift` days after `date`. */
export function daysFrom(date: Date, shift: number, count: number = 1): Days {
  const at = (days: number): Date => new Date(date.getFullYear(), date.getMonth(), date.getDate() + days);
  return { start: at(shift), end: at(shift + count) };
}

function monthsFrom(year: number, month: number, count: number = 1): Days {
  return { start: new Date(year, month), end: new Date(year, month + count) };
}

/** Monday is 0, since weeks begin with it. */
function weekdayOf(date: Date): number {
  return (date.getDay() + 6) % 7;
}

/** The index of the name that starts with `word`, or -1. The word must have at least three letters. */
function placeIn(names: string[], word: string = ""): number {
  return word.length < 3 ? -1 : names.findIndex((name) => name.startsWith(word));
}

/** `yesterday`, `friday`, `last week`, `this march`, `tuesday last week`. */
function relativeDays(text: string, today: Date): Days | Recurring | undefined {
  if (Object.hasOwn(DAYS_AGO, text)) return daysFrom(today, -DAYS_AGO[text]);
  const age = text.endsWith(" ago") ? parseAge(text) : undefined;
  if (age !== undefined) return age % DAY === 0 ? daysFrom(today, -age / DAY) : undefined;
  const ordered = text.replace(/^(\w+ week) (\w+)$/, "$2 $1");
  const [, dayOfWeek, which, name] = /^(?:(\w+) (?=\w+ week$))?(?:(this|last|previous) )?([a-z]+)$/.exec(ordered) ?? [];
  const recurring = name && recurringDays(dayOfWeek ?? name, today);
  if (!recurring) return undefined;
  const isUnit = /^(week|month|quarter|year)$/.test(name);
  if (!which) return isUnit ? undefined : recurring;
  if (which === "this") return recurring(0);
  return recurring(!isUnit && recurring(0)!.end <= today ? 0 : 1);
}

function recurringDays(name: string, today: Date): Recurring | undefined {
  const [year, month, monday] = [today.getFullYear(), today.getMonth(), -weekdayOf(today)];
  const [namedDay, namedMonth] = [placeIn(WEEKDAYS, name), placeIn(MONTHS, name)];
  if (name === "week") return (ago) => daysFrom(today, monday - 7 * ago, 7);
  if (name === "weekend") return (ago) => daysFrom(today, monday + 5 - 7 * ago, 2);
  if (name === "month") return (ago) => monthsFrom(year, month - ago);
  if (name === "quarter") return (ago) => monthsFrom(year, month - month % 3 - 3 * ago, 3);
  if (name === "year") return (ago) => monthsFrom(year - ago, 0, 12);
  if (namedDay >= 0) return (ago) => daysFrom(today, monday + namedDay - 7 * ago);
  return namedMonth >= 0 ? (ago): Days => monthsFrom(year - ago, namedMonth) : undefined;
}

/** `2026`, `2026-12`, `2026/12/01`, `20261201`, `1.12.2026`, `12/25`, `2026-W49`, `Q4 2026`, `3rd`. */
function numberedDays(text: string, today: Date): Days | Recurring | undefined {
  const numbersIn = (form: RegExp, from: string = text): number[] | undefined =>
    form.exec(from)?.slice(1).filter(Boolean).map(Number);
  const yearFirst = text.replace(/^(q\d|\d\d?)[-/. ](\d{4})$/, "$2-$1");
  const date = numbersIn(/^((?:19|2\d)\d\d)(?:[-/.](\d\d?)(?:[-/.](\d\d?))?|(\d\d)(\d\d))?$/, yearFirst);
  if (date) {
    const [year, month, day] = date;
    if (month === undefined) return monthsFrom(year, 0, 12);
    const days = dayOfYear(year, month - 1, day ?? 1, today);
    return day === undefined ? monthsFrom(year, month - 1) : days;
  }
  const quarter = numbersIn(/^(?:(\d{4})[- ]?)?q([1-4])$/, yearFirst)?.reverse();
  if (quarter) {
    const inYear = (year: number): Days => monthsFrom(year, 3 * (quarter[0] - 1), 3);
    return quarter[1] ? inYear(quarter[1]) : (ago): Days => inYear(today.getFullYear() - ago);
  }
  const week = numbersIn(/^(\d{4})-?w(0[1-9]|[1-4]\d|5[0-3])$/);
  if (week) {
    // The first week of a year is the one with January 4.
    const fourth = new Date(week[0], 0, 4);
    return daysFrom(fourth, 7 * (week[1] - 1) - weekdayOf(fourth), 7);
  }
  const [day] = numbersIn(/^([1-9]|[12]\d|3[01])(?:st|nd|rd|th)$/) ?? [];
  if (day) return (ago) => existingDay(today.getFullYear(), today.getMonth() - ago, day);
  const pair = numbersIn(/^(\d\d?)[-/](\d\d?)(?:[-/](\d{4}))?$|^(\d\d?)\.(\d\d?)\.(\d{4})?$/);
  return pair && dayAndMonth(text, pair, today);
}

/**
 * With dots, the day always comes first. With slashes, the order depends on the country, so a date that could be read
 * both ways is refused.
 */
function dayAndMonth(text: string, [first, second, year]: number[], today: Date): Days | Recurring {
  if (text.includes(".") || first > 12 || first === second) return dayOfYear(year, second - 1, first, today);
  if (second > 12 || !first || !second) return dayOfYear(year, first - 1, second, today);
  const spell = (month: number, day: number): string => `"${monthName(month - 1)} ${day}${year ? ` ${year}` : ""}"`;
  throw new UsageError(`"${text}" is ambiguous; write ${spell(first, second)} or ${spell(second, first)}`);
}

/** `dec 1`, `1st december 2026`, `december 2026`, and any date after its weekday. */
function namedDays(text: string, today: Date): Days | Recurring | undefined {
  const [, firstWord, rest] = /^([a-z]+)\.? (.+)$/.exec(text) ?? [];
  const weekday = placeIn(WEEKDAYS, firstWord);
  if (weekday >= 0) return onWeekday(parseDays(rest, today), weekday, text);

  const words = text.replace(/(?<=\d)(st|nd|rd|th)\b/, "").match(/[a-z]+|\d+|[^-/. ]/g) ?? [];
  const month = placeIn(MONTHS, words.find((word) => /^\D/.test(word)));
  const [year, day] = [/^[12]\d{3}$/, /^\d\d?$/].map((form) => words.find((word) => form.test(word)));
  if (month < 0 || words.length !== 1 + (year ? 1 : 0) + (day ? 1 : 0)) return undefined;
  if (day) return dayOfYear(year ? Number(year) : undefined, month, Number(day), today);
  return year ? monthsFrom(Number(year), month) : undefined;
}

function onWeekday(days: Days | Recurring | undefined, weekday: number, text: string): Days | Recurring | undefined {
  const fitting = (some?: Days): Days | undefined => some && weekdayOf(some.start) === weekday ? some : undefined;
  if (typeof days === "function") return (ago) => ago <= 1 ? fitting(days(ago)) : undefined;
  if (days && !fitting(days)) throw new UsageError(`the weekday of "${text}" does not fit its date`);
  return days;
}

function dayOfYear(year: number | undefined, month: number, day: number, today: Date): Days | Recurring {
  if (month < 0 || month > 11) throw new UsageError(`no year has a month ${month + 1}`);
  const days = existingDay(year ?? LEAP_YEAR, month, day);
  if (!days) throw new UsageError(`${monthName(month)}${year ? ` ${year}` : ""} has no day ${day}`);
  return year ? days : (ago): Days | undefined => existingDay(today.getFullYear() - ago, month, day);
}

/** Undefined for a day that the month lacks. `Date` alone would turn February 30 into March 2. */
function existingDay(year: number, month: number, day: number): Days | undefined {
  const date = new Date(year, month, day);
  return date.getDate() === day ? daysFrom(date, 0) : undefined;
}

/** `Jan` for 0. */
export function monthName(month: number): string {
  const name = MONTHS[month];
  return name[0].toUpperCase() + name.slice(1, 3);
}
