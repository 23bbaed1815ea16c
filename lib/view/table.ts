import { cleanLine } from "./clean.ts";
import { dim, inverse, terminalWidth } from "./terminal.ts";
import { displayWidth, truncate, wrap } from "./width.ts";

export interface Column<Row> {
  header: string;
  /** Any text: the table makes it safe. `width` is the most that the column will get, for cells that cut themselves. */
  cell(row: Row, width: number): string;
  alignRight?: boolean;
  /** A column with a maximum is cut to it, and further if the terminal is narrow. */
  maxWidth?: number;
  /** The cell is made again if the column had to shrink. */
  fitsItself?: boolean;
  paint?(text: string, row: Row): string;
}

const GAP = "  ";
const LEAST_WIDTH = 6;

/** A header and one line per row, within the terminal's width. */
export function renderTable<Row>(columns: Column<Row>[], rows: Row[], room: number = terminalWidth()): string {
  const cellsOf = (column: Column<Row>, width: number): string[] =>
    rows.map((row) => {
      const text = column.cell(row, width);
      // Even a huge text costs no more than its visible start.
      return width === Infinity ? cleanLine(text) : truncate(cleanLine(text.slice(0, width * 30)), width);
    });
  const cells = columns.map((column) => cellsOf(column, column.maxWidth ?? Infinity));
  const natural = columns.map(({ header }, at) =>
    cells[at].reduce((widest, cell) => Math.max(widest, displayWidth(cell)), header.length)
  );
  const widths = shrink(columns, natural, room);
  for (const [at, column] of columns.entries()) {
    if (widths[at] === natural[at]) continue;
    cells[at] = column.fitsItself ? cellsOf(column, widths[at]) : cells[at].map((cell) => truncate(cell, widths[at]));
  }
  const padded = (text: string, at: number, shown: string): string => {
    const padding = " ".repeat(Math.max(0, widths[at] - displayWidth(text)));
    return columns[at].alignRight ? padding + shown : at === columns.length - 1 ? shown : shown + padding;
  };
  const header = columns.map(({ header }, at) => padded(header, at, header)).join(GAP);
  // In a very narrow terminal whole lines are cut, and lose their colours.
  const overflows = header.length > room;
  const lines = rows.map((row, nth) => {
    const line = columns.map(({ paint }, at) => {
      const text = cells[at][nth];
      return padded(text, at, paint && !overflows ? paint(text, row) : text);
    }).join(GAP);
    return overflows ? truncate(line, room) : line;
  });
  return `${[inverse(overflows ? truncate(header, room) : header), ...lines].join("\n")}\n`;
}

/** Takes from whichever column is fullest for its maximum, so the main text keeps the larger share. */
function shrink<Row>(columns: Column<Row>[], natural: number[], room: number): number[] {
  const widths = [...natural];
  const fullness = (at: number): number => {
    const { header, maxWidth } = columns[at];
    return maxWidth && widths[at] > Math.max(header.length, LEAST_WIDTH) ? widths[at] / maxWidth ** 1.5 : 0;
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
  const text = remarks.filter(Boolean).join("; ");
  return text && wrap(text, terminalWidth()).map((line) => `${dim(line)}\n`).join("");
}
