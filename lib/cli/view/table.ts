import { cleanLine } from "./clean.ts";
import { dim, getColorEnabled, inverse, terminalWidth } from "./terminal.ts";
import { displayWidth, truncate, wrap } from "./width.ts";

export interface Column<Row> {
  header: string;
  /** May return any text, which the table makes safe. `width` is the column's limit, for cells that cut themselves. */
  cell(row: Row, width: number): string;
  alignRight?: boolean;
  /** A column with a maximum is cut to it, and further if the terminal is narrow. */
  maxWidth?: number;
  /** Shortens all the cells together, for a column in which a cell's best form depends on the others. */
  shorten?(texts: string[], width: number): string[];
  /** Left out if the other columns would have to shrink for it. */
  isOptional?: boolean;
  paint?(text: string, row: Row): string;
}

const GAP = "  ";
const NOT_PLAIN = /[^ -~]/;
const LEAST_WIDTH = 6;
/** The width of a text column in a pipe. On a terminal it gets more only after the other columns have theirs. */
export const USUAL_TEXT_WIDTH: number = 52;

/** A header and one line per row, within the terminal's width. */
export function renderTable<Row>(columns: Column<Row>[], rows: Row[], room: number = terminalWidth()): string {
  const cells = columns.map((column) => fittedCells(column, rows, column.maxWidth ?? Infinity));
  const natural = columns.map(({ header }, at) => cells[at].widths.reduce((a, b) => a > b ? a : b, header.length));
  const wanted = natural.reduce((sum, width) => sum + GAP.length + Math.min(width, USUAL_TEXT_WIDTH), -GAP.length);
  const spare = columns.findLast(({ isOptional }) => isOptional);
  if (spare && wanted > room) return renderTable(columns.filter((column) => column !== spare), rows, room);
  const widths = shrink(columns, natural, room);
  for (const [at, column] of columns.entries()) {
    if (widths[at] < natural[at]) cells[at] = fittedCells(column, rows, widths[at]);
  }
  const padded = (at: number, text: string, width: number): string => {
    const length = text.length + widths[at] - width;
    return columns[at].alignRight ? text.padStart(length) : at === columns.length - 1 ? text : text.padEnd(length);
  };
  const header = columns.map(({ header }, at) => padded(at, header, header.length)).join(GAP);
  // In a very narrow terminal whole lines are cut, and lose their colours.
  const overflows = header.length > room;
  const isPainted = getColorEnabled() && !overflows;
  let table = `${inverse(overflows ? truncate(header, room) : header)}\n`;
  for (let nth = 0; nth < rows.length; nth++) {
    let line = "";
    for (let at = 0; at < columns.length; at++) {
      const text = cells[at].texts[nth];
      const shown = (isPainted && columns[at].paint?.(text, rows[nth])) || text;
      line += (at > 0 ? GAP : "") + padded(at, shown, cells[at].widths[nth]);
    }
    table += `${overflows ? truncate(line, room) : line}\n`;
  }
  return table;
}

function fittedCells<Row>(column: Column<Row>, rows: Row[], room: number): { texts: string[]; widths: number[] } {
  const widths: number[] = [];
  const whole = rows.map((row) => column.cell(row, room));
  const texts = (column.shorten?.(whole, room) ?? whole).map((text) => {
    const isReady = text.length <= room && !NOT_PLAIN.test(text);
    // The text is sliced first, so that a huge one costs no more than its visible start.
    const fitted = isReady ? text : truncate(cleanLine(text.slice(0, room * 30)), room);
    widths.push(isReady ? text.length : displayWidth(fitted));
    return fitted;
  });
  return { texts, widths };
}

/**
 * The columns' widths within `room`. It narrows whichever is fullest for its maximum, so the main text keeps the most.
 */
function shrink<Row>(columns: Column<Row>[], natural: number[], room: number): number[] {
  const widths = [...natural];
  const fullness = (at: number): number => {
    const { header, maxWidth } = columns[at];
    if (!maxWidth || widths[at] <= Math.max(header.length, LEAST_WIDTH)) return 0;
    return widths[at] > USUAL_TEXT_WIDTH ? widths[at] : widths[at] / Math.min(maxWidth, USUAL_TEXT_WIDTH) ** 1.5;
  };
  for (let excess = widths.reduce((sum, width) => sum + GAP.length + width) - room; excess > 0; excess--) {
    const fullest = widths.reduce((best, _, at) => fullness(at) > fullness(best) ? at : best, 0);
    if (fullness(fullest) === 0) break;
    widths[fullest]--;
  }
  return widths;
}

/** Remarks below a table, on one line if they fit. */
export function footer(remarks: (string | false)[]): string {
  const [given, width] = [remarks.filter(Boolean), terminalWidth()];
  const text = given.join(displayWidth(given.join("; ")) > width ? "\n" : "; ");
  return text && wrap(text, width).map((line) => `${dim(line)}\n`).join("");
}

/** The remark for a table that shows only its last rows. `wayOut` says how to see the rest. */
export function capRemark(shown: number, total: number, wayOut?: string): string | false {
  return shown < total && `showing last ${shown} of ${total}${wayOut ? ` (${wayOut})` : ""}`;
}

/** A line `Name:    value` for each value that there is. */
export function fieldLines(fields: Record<string, string | false | undefined>): string {
  return Object.entries(fields)
    .flatMap(([name, value]) => value ? `${dim(`${name}:`.padEnd(9))}${cleanLine(value)}\n` : []).join("");
}
