import { UsageError } from "../errors.ts";
import { HOUR, MINUTE } from "../time.ts";

/** A time of day, or a part of the day. */
export interface Clock {
  /** Milliseconds after midnight, as a clock on the wall shows them. */
  start: number;
  length: number;
  /** How far its zone is ahead of UTC, in milliseconds. Absent for local time. */
  offset?: number;
}

/** For each part of the day, the hour at which it starts and how many hours it lasts. */
const PARTS: Record<string, [number, number]> = {
  morning: [0, 12],
  afternoon: [12, 6],
  evening: [17, 7],
  night: [18, 12],
};
/** How many hours each zone is ahead of UTC. Names that stand for several zones, such as CST, are left out. */
const ZONES: Record<string, number> = {
  z: 0,
  utc: 0,
  gmt: 0,
  cet: 1,
  cest: 2,
  jst: 9,
  kst: 9,
  est: -5,
  edt: -4,
  mst: -7,
  mdt: -6,
  pst: -8,
  pdt: -7,
};
const TIME =
  /(?<![\d:])(\d\d?)(?:(?::|\.(?=\d\d ?[ap]m))(\d\d)(?::(\d\d(?:\.\d+)?))?(?: ?([ap])m)?| ?([ap])m)(?![\d:])/;
const BARE_HOUR = /\bat (\d\d?)(?: o['’]?clock)?(?= |$)(?! [ap]m)|\b(\d\d?) o['’]?clock\b/;

/** Takes the time of day and its zone out of a lower-case date, and gives what is left. */
export function splitClock(whole: string): { clock?: Clock; rest: string } {
  const part = /\b(morning|afternoon|evening|night)\b/.exec(whole);
  if (part) {
    const [from, hours] = PARTS[part[1]];
    return { clock: { start: from * HOUR, length: hours * HOUR }, rest: whole.replace(part[0], "") };
  }
  const text = whole.replace(/\b(noon|midday)\b/, "12:00").replace(/\bmidnight\b/, "0:00")
    .replace(/\b([ap])\.m\.?/, "$1m")
    .replace(BARE_HOUR, (_, afterAt, beforeClock) => `${afterAt ?? beforeClock}:00`);
  const time = TIME.exec(text);
  if (!time) return { rest: text };
  const [hour, minute, second] = time.slice(1, 4).map((digits) => Number(digits ?? 0));
  const half = time[4] ?? time[5];
  if (hour > (half ? 12 : 23) || minute > 59 || second >= 60) throw new UsageError(`no day has the time ${time[0]}`);
  const hours = half ? hour % 12 + (half === "p" ? 12 : 0) : hour;
  const { offset, rest } = splitZone(text.slice(time.index + time[0].length));
  const length = !time[3] ? MINUTE : time[3].includes(".") ? 1 : 1000;
  return {
    clock: { start: hours * HOUR + minute * MINUTE + Math.round(second * 1000), length, offset },
    rest: `${text.slice(0, time.index).replace(/(?<=\d)[t_]$/, "")} ${rest}`,
  };
}

function splitZone(text: string): { offset?: number; rest: string } {
  const digits = /(?:utc|gmt)?([+-])(1[0-4]|0?\d)(?::?([0-5]\d))?(?= |$)/.exec(text);
  if (digits) {
    const size = Number(digits[2]) * HOUR + Number(digits[3] ?? 0) * MINUTE;
    return { offset: digits[1] === "-" ? -size : size, rest: text.replace(digits[0], "") };
  }
  const name = text.split(" ").find((word) => Object.hasOwn(ZONES, word));
  return name ? { offset: ZONES[name] * HOUR, rest: text.replace(name, "") } : { rest: text };
}
