import type { Session } from "../../../core/session.ts";
import { isAscii } from "../../../core/text.ts";
import { type Group, type Grouping, isPeriod } from "../../../report/groups.ts";
import { type Cost, withoutReleaseDate } from "../../../report/prices.ts";
import { allTokens, type Totals } from "../../../report/totals.ts";
import { cleanLine } from "../clean.ts";
import { dirLabels, shortNames } from "../names.ts";
import { bold, green, inverse, isOnTerminal, terminalWidth, yellow } from "../terminal.ts";
import { formatDuration, formatNumber, formatTokens } from "../usage_view.ts";
import { displayWidth, truncate } from "../width.ts";
import { bar } from "./bars.ts";

const GAP = 2;
const LEAST_BAR = 10;
const LONGEST_BAR = 50;
const LONGEST_LABEL = 60;
const LEAST_TELLING = ["COMMANDS", "COMMITS", "PROMPTS", "SESSIONS"];
const WEEKDAY_NAMES = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];
const KINDS_OF_TOKENS = ["INPUT", "OUTPUT", "CACHE-R", "CACHE-W"];

/** The label of each group, within `width` columns. `sessions` are needed only for `--by session`. */
export function labelsOf(groups: Group[], by: Grouping, width: number, sessions?: Map<string, Session>): string[] {
  const keys = groups.map(({ key }) => key || "unknown");
  if (by === "project") return dirLabels(keys, width, true);
  if (by === "day" && isOnTerminal()) {
    return keys.map((key) => `${key} ${WEEKDAY_NAMES[new Date(key).getUTCDay()] ?? ""}`.trim());
  }
  if (by === "model" && isOnTerminal()) return shortNames(withoutDates(keys), width);
  if (isPeriod(by)) return keys;
  if (by !== "session") return shortNames(keys, width);
  return keys.map((key) => {
    const { hash = key, title = "-" } = sessions?.get(key) ?? {};
    return truncate(cleanLine(`${hash} ${title}`), width);
  });
}

/** The models' names without their release dates, unless that would make two of them equal. */
function withoutDates(models: string[]): string[] {
  const short = models.map(withoutReleaseDate);
  return short.map((name, at) => short.indexOf(name) === short.lastIndexOf(name) ? name : models[at]);
}

/** A `+` says that some tokens have no price. */
export function formatCost({ amount, unpriced }: Cost): string {
  return amount === null ? "-" : formatNumber(amount, 2) + (unpriced.length > 0 ? "+" : "");
}

/** A column with the texts of all its rows. */
interface Filled {
  header: string;
  texts: string[];
  width: number;
}

/** A line for each group, and one for the total. On a terminal, bars show the active time. */
export function statsTable(groups: Group[], total: Group, by: Grouping, sessions?: Map<string, Session>): string {
  const room = terminalWidth();
  const labels = labelsOf(groups, by, Math.min(LONGEST_LABEL, Math.floor(room * (sessions ? 0.42 : 0.33))), sessions);
  const all = [filled(by.toUpperCase(), [...labels, "total"]), ...figureColumns([...groups, total], by)];
  const { columns, spare } = columnsThatFit(all, room);
  const [label, ...figures] = columns;
  const line = (textOf: (column: Filled) => string): string => {
    const name = textOf(label);
    const cells = figures.map((column) => textOf(column).padStart(GAP + column.width));
    const whole = name + " ".repeat(label.width - displayWidth(name)) + cells.join("");
    return spare < -GAP ? truncate(whole, room) : whole;
  };
  const largest = groups.reduce((most, { totals }) => Math.max(most, totals.active), 0);
  const barWidth = isOnTerminal() ? Math.min(spare, LONGEST_BAR) : 0;
  const rows = groups.map(({ totals }, nth) => {
    const text = line(({ texts }) => texts[nth]);
    const drawn = barWidth > 0 && totals.active > 0 ? `  ${green(bar(totals.active, largest, barWidth))}` : "";
    return (sessions ? text.replace(/^\S+/, (hash) => yellow(hash)) : text) + drawn;
  });
  return `${[inverse(line(({ header }) => header)), ...rows, bold(line(({ texts }) => texts.at(-1)!))].join("\n")}\n`;
}

function filled(header: string, texts: string[]): Filled {
  const widthOf = isAscii(texts.join("")) ? (text: string): number => text.length : displayWidth;
  return { header, texts, width: texts.reduce((most, text) => Math.max(most, widthOf(text)), header.length) };
}

function figureColumns(rows: Group[], by: Grouping): Filled[] {
  // In a pipe the numbers are plain, so that a script can compute with them.
  const count = isOnTerminal() ? formatNumber : String;
  const tokens = isOnTerminal() ? formatTokens : (value: number | null): string => String(value ?? "-");
  const column = (header: string, cell: (totals: Totals) => string): Filled =>
    filled(header, rows.map(({ totals }) => cell(totals)));
  return [
    ...by === "session" ? [] : [column("SESSIONS", ({ sessions }) => count(sessions))],
    column("PROMPTS", ({ prompts }) => count(prompts)),
    column("COMMANDS", ({ commands }) => count(commands)),
    column("COMMITS", ({ commits }) => count(commits)),
    column("INPUT", ({ input }) => tokens(input)),
    column("OUTPUT", ({ output }) => tokens(output)),
    column("CACHE-R", ({ cacheRead }) => tokens(cacheRead)),
    column("CACHE-W", ({ cacheWrite }) => tokens(cacheWrite)),
    column("TOKENS", (totals) => tokens(allTokens(totals))),
    ...rows[0].cost ? [filled("COST", rows.map(({ cost }) => formatCost(cost!)))] : [],
    column("ACTIVE", ({ active }) => formatDuration(active)),
  ];
}

/**
 * Chooses the columns that leave room for bars. It first merges the kinds of tokens, and then drops the least useful.
 */
function columnsThatFit(all: Filled[], room: number): { columns: Filled[]; spare: number } {
  const omissions = [["TOKENS"], KINDS_OF_TOKENS];
  for (const header of LEAST_TELLING) omissions.push([...omissions.at(-1)!, header]);
  const choices = omissions.map((omitted) => {
    const columns = all.filter(({ header }) => !omitted.includes(header));
    return { columns, spare: columns.reduce((left, { width }) => left - width - GAP, room) };
  });
  return choices.find(({ spare }) => spare >= LEAST_BAR) ?? choices.at(-1)!;
}
