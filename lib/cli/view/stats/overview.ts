import { parseDate } from "../../../core/time.ts";
import type { Group, Grouping } from "../../../report/groups.ts";
import { allTokens } from "../../../report/totals.ts";
import { formatDay } from "../age.ts";
import { bold, dim, green, isOnTerminal, terminalSize } from "../terminal.ts";
import { counted, formatDuration, formatTokens, tokensSentence } from "../usage_view.ts";
import { displayWidth, fitTo, wrap } from "../width.ts";
import { bar } from "./bars.ts";
import { calendar, type DayRange } from "./calendar.ts";
import { formatCost, labelsOf } from "./table.ts";

export interface Overview {
  total: Group;
  days: Group[];
  rankings: [Grouping, Group[]][];
  range: DayRange;
}

const LABEL_WIDTH = 9;
const RANKING_WIDTH = 38;
const WIDEST_RANKING = 56;
const RANKING_GAP = 4;
/** The lines that the rest of the overview and the next prompt take. */
const OTHER_LINES = 20;

/** The totals, and on a terminal a calendar and the most active projects and models. */
export function overviewText({ total, days, rankings, range }: Overview): string {
  const { columns, rows } = terminalSize();
  const dated = days.filter(({ key }) => key);
  const parts = [totalLines(total, dated, columns)];
  if (isOnTerminal() && dated.length > 0 && range.first !== range.last) parts.push(calendar(dated, range, columns));
  if (isOnTerminal()) {
    parts.push(sideBySide(rankings, Math.min(columns, 200), Math.max(3, Math.min(10, rows - OTHER_LINES))));
  }
  return parts.join("\n");
}

function totalLines({ totals, cost }: Group, days: Group[], width: number): string {
  const { sessions, prompts, commands, commits, active } = totals;
  const dates = new Set([days[0], days.at(-1)].flatMap((day) => day ? formatDay(parseDate(day.key)!) : []));
  const fields = {
    Active: formatDuration(active) +
      (days.length > 0 ? ` on ${counted(days.length, "day")}, ${[...dates].join(" to ")}` : ""),
    Work: Object.entries({ session: sessions, prompt: prompts, command: commands, commit: commits })
      .map(([noun, count]) => counted(count, noun)).join(", "),
    Tokens: tokensSentence(totals) ?? "unknown",
    Cost: cost && formatCost(cost),
  };
  return Object.entries(fields).flatMap(([name, value]) =>
    (value ? wrap(value, width - LABEL_WIDTH) : []).map((line, nth) =>
      `${dim((nth === 0 ? `${name}:` : "").padEnd(LABEL_WIDTH))}${line}\n`
    )
  ).join("");
}

/** As many of the rankings as fit. */
function sideBySide(rankings: Overview["rankings"], room: number, length: number): string {
  const shown = rankings.slice(0, Math.max(1, Math.floor((room + RANKING_GAP) / (RANKING_WIDTH + RANKING_GAP))));
  const width = Math.min(WIDEST_RANKING, Math.floor((room + RANKING_GAP) / shown.length) - RANKING_GAP);
  const blocks = shown.map(([by, groups]) => rankingLines(by, groups.slice(0, length), width));
  return Array.from({ length: Math.max(...blocks.map(({ length }) => length)) }, (_, nth) => {
    return `${blocks.map((lines) => lines[nth] ?? " ".repeat(width)).join(" ".repeat(RANKING_GAP)).trimEnd()}\n`;
  }).join("");
}

/** Lines of exactly `width` columns. */
function rankingLines(by: Grouping, groups: Group[], width: number): string[] {
  const figures = (tokens: string, active: string): string => `${tokens.padStart(7)}${active.padStart(8)} `;
  const room = width - figures("", "").length;
  const labels = labelsOf(groups, by, Math.max(by.length, room - 4));
  const labelWidth = Math.max(by.length, ...labels.map(displayWidth));
  const barWidth = Math.max(0, room - labelWidth);
  const lines = groups.map(({ totals }, nth) => {
    const drawn = barWidth > 0 ? bar(totals.active, groups[0].totals.active, barWidth) : "";
    return fitTo(labels[nth], labelWidth) + figures(formatTokens(allTokens(totals)), formatDuration(totals.active)) +
      green(drawn) + " ".repeat(barWidth - drawn.length);
  });
  return [bold(by.toUpperCase().padEnd(labelWidth) + figures("TOKENS", "ACTIVE")) + " ".repeat(barWidth), ...lines];
}
