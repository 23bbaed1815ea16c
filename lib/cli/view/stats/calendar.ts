import { daysFrom, monthName } from "../../../core/dates/days.ts";
import { DAY } from "../../../core/time.ts";
import { dayOf, type Group, mondayOf } from "../../../report/groups.ts";
import { dim, green } from "../terminal.ts";
import { formatDuration } from "../usage_view.ts";

const ROW_NAMES = ["Mon", "", "Wed", "", "Fri", "", "Sun"];
const MARGIN = 4;
/** They differ in shape, so that they need no colour. */
const SHADES = ["░", "▒", "▓", "█"];
const MOST_WEEKS = 53;
const LEAST_WEEKS = 13;

/** A column for each week up to the day `end`, and a row for each weekday. Darker days had more active time. */
export function calendar(days: Group[], start: number, end: number, room: number): string {
  const lastMonday = mondayOf(new Date(end));
  const spanned = Math.round((lastMonday.getTime() - mondayOf(new Date(start)).getTime()) / (7 * DAY)) + 1;
  const wanted = Math.min(MOST_WEEKS, Math.max(LEAST_WEEKS, spanned));
  const cellWidth = MARGIN + wanted * 2 <= room ? 2 : 1;
  const weeks = Math.max(1, Math.min(wanted, room - MARGIN));
  const mondays = Array.from({ length: weeks }, (_, nth) => daysFrom(lastMonday, 7 * (nth + 1 - weeks)).start);

  const [firstDay, lastDay] = [dayOf(mondays[0].getTime()), dayOf(end)];
  const shown = new Map(days.filter(({ key }) => key >= firstDay).map(({ key, totals }) => [key, totals.active]));
  const ranked = [...shown.values()].sort((a, b) => a - b);
  const cell = (day: string): string => {
    const active = shown.get(day);
    if (active === undefined) return day > lastDay ? "" : dim("·".padEnd(cellWidth));
    // By rank, so that one very long day does not make all others pale.
    const shade = Math.ceil((ranked.lastIndexOf(active) + 1) / ranked.length * SHADES.length) - 1;
    return green(SHADES[shade].repeat(cellWidth));
  };
  const rows = ROW_NAMES.map((name, weekday) =>
    dim(name.padEnd(MARGIN)) + mondays.map((monday) => cell(dayOf(daysFrom(monday, weekday).start.getTime()))).join("")
  );
  const legend = `${dim("less")} ${green(SHADES.join(""))} ${
    dim(`more, up to ${formatDuration(ranked.at(-1) ?? 0)} a day`)
  }`;
  return [dim(monthLine(mondays, cellWidth).slice(0, room)), ...rows, " ".repeat(MARGIN) + legend].join("\n") + "\n";
}

/** Each month's name above its first Monday. */
function monthLine(mondays: Date[], cellWidth: number): string {
  let line = "";
  for (const [nth, monday] of mondays.entries()) {
    const isNamed = monday.getDate() <= (nth === 0 ? 7 * cellWidth : 7);
    const column = MARGIN + nth * cellWidth;
    if (isNamed && line.length < column) line = line.padEnd(column) + monthName(monday.getMonth());
  }
  return line;
}
