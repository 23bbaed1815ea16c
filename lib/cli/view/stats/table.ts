import type { Session } from "../../../core/session.ts";
import type { Group, Grouping } from "../../../report/groups.ts";
import type { Cost } from "../../../report/prices.ts";
import { allTokens, type Totals } from "../../../report/totals.ts";
import { cleanLine } from "../clean.ts";
import { dirLabels, shortNames } from "../names.ts";
import { type Column, renderTable } from "../table.ts";
import { bold, green, isOnTerminal, terminalWidth, yellow } from "../terminal.ts";
import { formatDuration, formatNumber, formatTokens } from "../usage_view.ts";
import { displayWidth, truncate } from "../width.ts";
import { bar } from "./bars.ts";

const GAP = 2;
const LEAST_BAR = 10;
const LONGEST_BAR = 50;
const WEEKDAY_NAMES = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];
const KINDS_OF_TOKENS = ["INPUT", "OUTPUT", "CACHE-R", "CACHE-W"];

/** What people read for each group's key, within `width` columns. `sessions` are needed only for `--by session`. */
export function labelsOf(groups: Group[], by: Grouping, width: number, sessions?: Map<string, Session>): string[] {
  const keys = groups.map(({ key }) => key || "unknown");
  if (by === "project") return dirLabels(keys, width, true);
  if (by === "day" && isOnTerminal()) {
    return keys.map((key) => `${key} ${WEEKDAY_NAMES[new Date(key).getUTCDay()] ?? ""}`.trim());
  }
  if (by !== "session") return shortNames(keys, width);
  return keys.map((key) => {
    const { hash = key, title = "-" } = sessions?.get(key) ?? {};
    return truncate(cleanLine(`${hash} ${title}`), width);
  });
}

/** A `+` says that some tokens have no price. */
export function formatCost({ amount, unpriced }: Cost): string {
  return amount === null ? "-" : formatNumber(amount, 2) + (unpriced.length > 0 ? "+" : "");
}

/** A line for each group, and one for the total. On a terminal, bars show the active time. */
export function statsTable(groups: Group[], total: Group, by: Grouping, sessions?: Map<string, Session>): string {
  const rows = [...groups, total];
  const room = terminalWidth();
  const labels = [
    ...labelsOf(groups, by, Math.min(60, Math.floor(room * (sessions ? 0.42 : 0.33))), sessions),
    "total",
  ];
  const labelOf = new Map(rows.map((row, at) => [row, labels[at]]));
  const paint = (text: string, row: Group): string => row === total ? bold(text) : text;
  const label: Column<Group> = {
    header: by.toUpperCase(),
    cell: (row) => labelOf.get(row)!,
    paint: (text, row) => sessions && row !== total ? text.replace(/^\S+/, (hash) => yellow(hash)) : paint(text, row),
  };
  const all = [label, ...figureColumns(by, total).map((column) => ({ ...column, alignRight: true, paint }))];
  if (!isOnTerminal()) return renderTable(all.filter(({ header }) => header !== "TOKENS"), rows);

  const { columns, spare } = columnsThatFit(all, rows, room);
  const largest = groups.reduce((most, { totals }) => Math.max(most, totals.active), 0);
  const bars: Column<Group> = {
    header: "",
    cell: (row) => row === total ? "" : bar(row.totals.active, largest, Math.min(spare, LONGEST_BAR)),
    paint: (text) => green(text),
  };
  return renderTable(spare > 0 ? [...columns, bars] : columns, rows).replace(/ +$/gm, "");
}

function figureColumns(by: Grouping, total: Group): Column<Group>[] {
  // Scripts split a pipe's lines at spaces, and compute with the numbers.
  const count = isOnTerminal() ? formatNumber : String;
  const column = (header: string, cell: (totals: Totals) => string): Column<Group> => ({
    header,
    cell: ({ totals }) => cell(totals),
  });
  return [
    ...by === "session" ? [] : [column("SESSIONS", ({ sessions }) => count(sessions))],
    column("PROMPTS", ({ prompts }) => count(prompts)),
    column("COMMANDS", ({ commands }) => count(commands)),
    column("COMMITS", ({ commits }) => count(commits)),
    column("INPUT", ({ input }) => formatTokens(input)),
    column("OUTPUT", ({ output }) => formatTokens(output)),
    column("CACHE-R", ({ cacheRead }) => formatTokens(cacheRead)),
    column("CACHE-W", ({ cacheWrite }) => formatTokens(cacheWrite)),
    column("TOKENS", (totals) => formatTokens(allTokens(totals))),
    ...total.cost ? [{ header: "COST", cell: ({ cost }: Group) => formatCost(cost!) }] : [],
    column("ACTIVE", ({ active }) => formatDuration(active)),
  ];
}

/** Joins the kinds of tokens, and then leaves out the least telling columns, until there is room for bars. */
function columnsThatFit(
  all: Column<Group>[],
  rows: Group[],
  room: number,
): { columns: Column<Group>[]; spare: number } {
  const widths = new Map(all.map((column) => {
    return [
      column,
      rows.reduce((most, row) => Math.max(most, displayWidth(column.cell(row, room))), column.header.length),
    ];
  }));
  const dispensable = ["COMMANDS", "COMMITS", "PROMPTS", "SESSIONS"];
  const omissions = [
    ["TOKENS"],
    ...[0, 1, 2, 3, 4].map((count) => [...KINDS_OF_TOKENS, ...dispensable.slice(0, count)]),
  ];
  const choices = omissions.map((omitted) => {
    const columns = all.filter(({ header }) => !omitted.includes(header));
    return { columns, spare: columns.reduce((left, column) => left - widths.get(column)! - GAP, room) };
  });
  return choices.find(({ spare }) => spare >= LEAST_BAR) ?? choices.at(-1)!;
}
