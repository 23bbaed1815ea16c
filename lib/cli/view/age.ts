import { DAY, HOUR, MINUTE, twoDigits } from "../../core/time.ts";

const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/** `now`, `5m`, `3h`, `6d`, then the date. */
export function formatAge(time: number | undefined, now: number = Date.now()): string {
  if (!time) return "-";
  const age = now - time;
  if (age < MINUTE) return "now";
  if (age < HOUR) return `${Math.floor(age / MINUTE)}m`;
  if (age < DAY) return `${Math.floor(age / HOUR)}h`;
  if (age < 7 * DAY) return `${Math.floor(age / DAY)}d`;
  const date = new Date(time);
  const day = `${MONTHS[date.getMonth()]} ${twoDigits(date.getDate())}`;
  return date.getFullYear() === new Date(now).getFullYear() ? day : `${day} ${date.getFullYear()}`;
}

/** RFC 3339, for `--json`. */
export function formatTime(time: number | undefined): string | null {
  return time ? new Date(time).toJSON() : null;
}
