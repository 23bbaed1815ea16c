import { MONTHS } from "../dates/days.ts";
import { parsePeriod } from "../dates/period.ts";
import { DAY } from "../time.ts";

/** A time that a query mentions. */
export interface TimeHint {
  /** The words that say it, in lower case. */
  words: string[];
  /**
   * It is counted from now, as "last week" is. Unlike a date or a month's name, it is rarely meant as a search word.
   */
  isRelative: boolean;
  /** 1 for a moment within that time, and less the further it is from it. */
  nearness(time: number): number;
}

const MONTH = `(?:${MONTHS.join("|")}|(?:jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)(?= \\d|\\W*$))`;
const DAY_OF_MONTH = String.raw`\d\d?(?:st|nd|rd|th)?`;
const DATE = String.raw`\b(?:(${DAY_OF_MONTH}) (?:of )?)?(${MONTH})(?: (${DAY_OF_MONTH}))?(?:,? ?(\d{4}))?\b`;
const UNIT = "(?:day|week|month|year)";
const WEEKDAY = "(?:mon|tues|wednes|thurs|fri|satur|sun)day";
const COUNTS = ["a", "two", "three", "four", "five", "six"];
const RELATIVE = String.raw`\b(?:today|yesterday|(?:last|this) ${UNIT}|(?:last )?${WEEKDAY}|\d{4}-\d\d(?:-\d\d)?|` +
  String.raw`(?<=\bin )20\d\d|(\d+|${COUNTS.join("|")}|few|couple(?: of)?) (${UNIT})s? ago)\b`;

/** The first time that the text mentions, such as "in March", "3 June 2026", "last week" or "two days ago". */
export function findTimeHint(typed: string, now: number = Date.now()): TimeHint | undefined {
  const text = typed.toLowerCase();
  // This quick test saves most queries from compiling the larger patterns.
  if (!/day|ago|last|this|20\d\d|jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec/.test(text)) return undefined;
  return dateHint(text) ?? relativeHint(text, now);
}

function dateHint(text: string): TimeHint | undefined {
  for (const { 0: said, 1: before, 2: name, 3: after, 4: year, index } of text.matchAll(new RegExp(DATE, "g"))) {
    if (said === "may" && !/\b(?:in|of|last|since|early|late|mid) $/.test(text.slice(0, index))) continue;
    const [month, day] = [MONTHS.findIndex((known) => known.startsWith(name)), parseInt(before ?? after)];
    return hint(said, (time) => {
      // Without a year, that month of any year will do.
      const inYear = year ? Number(year) : new Date(time).getFullYear();
      const first = new Date(inYear, month, day || 1).getTime();
      return { first, last: day ? first + DAY : new Date(inYear, month + 1).getTime() };
    });
  }
}

function relativeHint(text: string, now: number): TimeHint | undefined {
  const [said, count, unit] = new RegExp(RELATIVE).exec(text) ?? [];
  if (!said) return undefined;
  if (!unit) {
    const range = parsePeriod(said, now);
    return range && hint(said, () => range);
  }
  const length = { day: 1, week: 7, month: 30, year: 365 }[unit]! * DAY;
  const exact = Number(count) || COUNTS.indexOf(count) + 1;
  const [least, most] = /^(?:few|couple)/.test(count) ? [2, 4] : [exact, exact];
  return hint(said, () => ({ first: now - (most + 0.5) * length, last: now - (least - 0.5) * length }));
}

/** People misremember dates, so nearness fades slowly: it halves every quarter of the range, or three days if more. */
function hint(said: string, rangeFor: (time: number) => { first: number; last: number }): TimeHint {
  return {
    words: said.split(/[ ,-]+/),
    isRelative: /day|ago|last|this/.test(said),
    nearness(time: number): number {
      const { first, last } = rangeFor(time);
      return 0.5 ** (Math.max(0, first - time, time - last) / Math.max(3 * DAY, (last - first) / 4));
    },
  };
}
