import { UsageError } from "../errors.ts";
import { DAY, HOUR, MINUTE } from "../time.ts";

const UNITS: [names: RegExp, length: number][] = [
  [/^(s|secs?|seconds?)$/, 1000],
  [/^(m|mins?|minutes?)$/, MINUTE],
  [/^(h|hrs?|hours?)$/, HOUR],
  [/^(d|days?)$/, DAY],
  [/^(w|wks?|weeks?)$/, 7 * DAY],
  [/^fortnights?$/, 14 * DAY],
  [/^(mos?|mths?|months?)$/, 30 * DAY],
  [/^(y|yrs?|years?)$/, 365 * DAY],
];
const NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve";
const TERM = /(\d+(?:\.\d+)?) ?([a-z]+) ?/g;

/** Reads `90m`, `1h30m`, `two weeks ago`, `past 3 days` or git's `2.weeks.ago`, as milliseconds. */
export function parseAge(typed: string): number | undefined {
  const capital = /^(\d+) ?M( ago)?$/.exec(typed);
  if (capital) throw new UsageError(`"${typed}" is ambiguous; write ${capital[1]}min or ${capital[1]}mo`);
  const text = withDigits(
    typed.toLowerCase().replace(/(?<!\d)\.|\.(?!\d)|[_,]| and /g, " ").replace(/ +/g, " ")
      .replace(/^(the )?(past|last) (?=hour$|minute$)|^(the )?past (?=[a-z]+$)/, "1 ")
      .replace(/^(the )?(past|last) |^-| ?(ago|back)$/g, ""),
  );
  if (text === "" || text.replace(TERM, "") !== "") return undefined;
  let age = 0;
  for (const [, count, unit] of text.matchAll(TERM)) {
    age += Number(count) * (UNITS.find(([names]) => names.test(unit))?.[1] ?? NaN);
  }
  return Number.isFinite(age) ? Math.round(age) : undefined;
}

function withDigits(text: string): string {
  const numbers = NUMBERS.split(" ");
  return text.replace(/\bhalf an?\b/, "0.5").replace(/\b(a )?couple( of)?\b/, "2").replace(/\ban?\b/g, "1")
    .replace(/[a-z]+/g, (word) => numbers.includes(word) ? String(numbers.indexOf(word)) : word);
}
