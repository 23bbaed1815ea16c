import { monthName } from "../../../core/dates/days.ts";
import { DAY } from "../../../core/time.ts";
import type { Group } from "../../../report/groups.ts";
import { dim, green } from "../terminal.ts";
import { formatDuration } from "../usage_view.ts";

const ROW_NAMES = ["Mon", "", "Wed", "", "Fri", "", "Sun"];
const MARGIN = 4;
/** They differ in shape, so that they need no colour. */
const SHADES = ["░", "▒", "▓", "█"];
const MOST_WEEKS = 53;
const LEAST_WEEKS = 13;

/** Dates as `YYYY-MM-DD`. Without a first one, all earlier days count. */
export interface DayRange {
  first?: string;
  last: string;
}

/**
 * A date's number of days since Monday, 1969-12-29. Calendar arithmetic on these is not affected by daylight saving.
 */
function numberOf(day: string): number {
  return Date.parse(day) / DAY + 3;
}

/** A column for each week of the range, and a row for each weekday. Darker days had more active time. */
export function calendar(days: Group[], range: DayRange, room: number): string {
  const [start, end] = [numberOf(range.first ?? days[0].key), numberOf(range.last)];
  const lastWeek = Math.floor(end / 7);
  const spanned = lastWeek - Math.floor(start / 7) + 1;
  const wanted = Math.min(MOST_WEEKS, Math.max(range.first ? 1 : LEAST_WEEKS, spanned));
  const cellWidth = MARGIN + wanted * 2 <= room ? 2 : 1;
  const weeks = Math.max(1, Math.min(wanted, room - MARGIN));
  const mondays = Array.from({ length: weeks }, (_, nth) => 7 * (lastWeek - weeks + 1 + nth));

  const activeOn = new Map(days.map(({ key, totals }) => [numberOf(key), totals.active]));
  const ranked = [...activeOn].filter(([day]) => day >= mondays[0]).map(([, active]) => active).sort((a, b) => a - b);
  const shades = SHADES.map((shade) => green(shade.repeat(cellWidth)));
  const idle = dim("·".padEnd(cellWidth));
  const cell = (day: number): string => {
    const active = activeOn.get(day);
    if (active === undefined) return day > end ? "" : range.first && day < start ? " ".repeat(cellWidth) : idle;
    // The shade goes by rank, so that one very long day does not make all others pale.
    return shades[Math.ceil((ranked.lastIndexOf(active) + 1) / ranked.length * shades.length) - 1];
  };
  const rows = ROW_NAMES.map((name, weekday) =>
    dim(name.padEnd(MARGIN)) + mondays.map((monday) => cell(monday + weekday)).join("")
  );
  const most = `more, up to ${formatDuration(ranked.at(-1) ?? 0)} a day`;
  const legend = `${" ".repeat(MARGIN)}${dim("less")} ${green(SHADES.join(""))} ${dim(most)}`;
  return `${[dim(monthLine(mondays, cellWidth, room)), ...rows, legend].join("\n")}\n`;
}

/** Each month's name above its first Monday. The first month has one only if there is room. */
function monthLine(mondays: number[], cellWidth: number, room: number): string {
  let line = "";
  for (const [nth, monday] of mondays.entries()) {
    const date = new Date((monday - numberOf("1970-01-01")) * DAY);
    const isNamed = date.getUTCDate() <= (nth === 0 ? 10 * cellWidth : 7);
    const column = MARGIN + nth * cellWidth;
    const fits = line.length < column && column + "Jan".length <= room;
    if (isNamed && fits) line = line.padEnd(column) + monthName(date.getUTCMonth());
  }
  return line;
}
