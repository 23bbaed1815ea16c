// The columns that the tables of sessions, matches and commands share.
import type { Store } from "../../store/store.ts";
import type { Hit } from "../../store/types.ts";
import { formatAge, formatShortAge } from "./age.ts";
import { dirLabels } from "./names.ts";
import { type Column, USUAL_TEXT_WIDTH } from "./table.ts";
import { cyan, isOnTerminal, terminalWidth, yellow } from "./terminal.ts";

const NARROW_TERMINAL = 100;
const WIDE_TERMINAL = 140;

/** The most that a table's text column gets: what the user set, or else all the room on a terminal. */
export function textWidth({ settings }: Store): number {
  return settings.get("text.width") ?? (Number.isFinite(terminalWidth()) ? terminalWidth() : USUAL_TEXT_WIDTH);
}

export function hashColumn<Row>(sessionOf: (row: Row) => Hit["session"]): Column<Row> {
  return {
    header: "HASH",
    cell: (row) => (sessionOf(row).hash || "-") + (sessionOf(row).starred ? "*" : " "),
    paint: (text) => yellow(text.slice(0, -1)) + (text.endsWith("*") ? cyan("*") : " "),
  };
}

export function agentColumn<Row>(sessionOf: (row: Row) => Hit["session"]): Column<Row> {
  return { header: "AGENT", cell: (row) => sessionOf(row).tool };
}

export function dirColumn<Row>(dirOf: (row: Row) => string | null | undefined): Column<Row> {
  return { header: "DIR", cell: (row) => dirOf(row) || "-", maxWidth: nameWidth(), shorten: dirLabels };
}

/** The most that a column of directories, branches or hosts gets. */
export function nameWidth(): number {
  return isOnTerminal() && terminalWidth() >= WIDE_TERMINAL ? 40 : 28;
}

/** A narrow terminal uses the short form, so that one old session's year does not widen the column for every row. */
export function ageFormat(): typeof formatShortAge {
  return terminalWidth() < NARROW_TERMINAL ? formatShortAge : formatAge;
}

export function ageColumn<Row>(timeOf: (row: Row) => number | undefined): Column<Row> {
  const [now, ageOf] = [Date.now(), ageFormat()];
  return { header: "AGE", cell: (row) => ageOf(timeOf(row), now), alignRight: true };
}
