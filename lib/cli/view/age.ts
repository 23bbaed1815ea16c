import { DAY, HOUR, MINUTE } from "../../core/time.ts";
import { isOnTerminal } from "./terminal.ts";

/** Up to this age, a date is clear without its year. */
const YEAR_IS_PLAIN = 300 * DAY;

/** `now`, `5m`, `3h`, `6d`, then the date. */
export function formatAge(time: number | undefined, now: number = Date.now()): string {
  if (!time) return "-";
  const age = now - time;
  if (age < MINUTE) return "now";
  if (age < HOUR) return `${Math.floor(age / MINUTE)}m`;
  if (age < DAY) return `${Math.floor(age / HOUR)}h`;
  if (age < 7 * DAY) return `${Math.floor(age / DAY)}d`;
  const date = new Date(time);
  const isYearPlain = (age < YEAR_IS_PLAIN && isOnTerminal()) || date.getFullYear() === new Date(now).getFullYear();
  // The whole text is `Mon Jan 04 2027`.
  return date.toDateString().slice(4, isYearPlain ? 10 : undefined);
}

/** Like `formatAge`, but within six columns on a terminal: a date that would need its year becomes `11mo` or `2y`. */
export function formatShortAge(time: number | undefined, now: number): string {
  const days = (now - (time || now)) / DAY;
  if (days * DAY < YEAR_IS_PLAIN) return formatAge(time, now);
  return days < 365 ? `${Math.floor(days / 30.5)}mo` : `${Math.floor(days / 365)}y`;
}

/** `Fri Jan 1`, with the year unless it is this one. */
export function formatDay(time: number): string {
  const date = new Date(time);
  const [weekday, month] = date.toDateString().split(" ");
  const year = date.getFullYear() === new Date().getFullYear() ? "" : ` ${date.getFullYear()}`;
  return `${weekday} ${month} ${date.getDate()}${year}`;
}

/** RFC 3339, for `--json`. */
export function formatTime(time: number | undefined): string | null {
  return time ? new Date(time).toJSON() : null;
}
