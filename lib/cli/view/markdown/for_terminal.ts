import { bold, cyan, dim, getColorEnabled, italic, strikethrough, underline } from "../terminal.ts";
import { displayWidth, wrap } from "../width.ts";
import { type Block, type Item, parseMarkdown, type Table } from "./blocks.ts";
import type { Run, Style } from "./inline.ts";

/** A line in colour, and the columns that it takes. */
interface Painted {
  text: string;
  width: number;
}

const PAINTS: Record<Style, (text: string) => string> = {
  bold,
  italic,
  struck: strikethrough,
  code: cyan,
  link: underline,
  address: dim,
};
const COLUMN_GAP = "  ";
const NARROWEST_COLUMN = 8;

/** Markdown as lines of at most `width` columns. The text must be safe for a terminal already. */
export function markdownLines(text: string, width: number): string[] {
  return blocksLines(parseMarkdown(text), width, true);
}

function blocksLines(blocks: Block[], width: number, isSpaced: boolean): string[] {
  return blocks.flatMap((block, at) => {
    const hasGap = at > 0 && (isSpaced || block.kind === "paragraph");
    return [...hasGap ? [""] : [], ...blockLines(block, width)];
  });
}

function blockLines(block: Block, width: number): string[] {
  switch (block.kind) {
    case "paragraph":
      return wrapRuns(block.runs, width).map(({ text }) => text);
    case "heading": {
      const hashes: Run[] = getColorEnabled() ? [] : [{ text: `${"#".repeat(block.level)} `, styles: [] }];
      return wrapRuns([...hashes, ...block.runs], width)
        .map(({ text }) => bold(block.level < 3 ? underline(text) : text));
    }
    case "code":
      return wrap(block.text, width - 2).map((line) => line && `  ${cyan(line)}`);
    case "quote":
      return blocksLines(block.blocks, width - 2, true).map((line) => `${dim("│")} ${line}`);
    case "list":
      return listLines(block.items, width);
    case "table":
      return tableLines(block, width);
    case "rule":
      return [dim("─".repeat(Math.max(1, width)))];
  }
}

function listLines(items: Item[], width: number): string[] {
  const markers = items.map(({ number }) => number === undefined ? "• " : `${number}. `);
  const indent = markers.reduce((most, { length }) => Math.max(most, length), 0);
  return items.flatMap(({ blocks }, nth) =>
    blocksLines(blocks, width - indent, false).map((line, at) =>
      at === 0 ? markers[nth].padStart(indent) + line : line && " ".repeat(indent) + line
    )
  );
}

function tableLines({ rows, alignments }: Table, room: number): string[] {
  const widths = alignments.map((_, column) =>
    rows.reduce((most, row) => Math.max(most, Math.min(room, wrapRuns(row[column], Infinity)[0].width)), 1)
  );
  const total = (): number => widths.reduce((sum, width) => sum + COLUMN_GAP.length + width);
  while (total() > room) {
    const widest = widths.reduce((best, width, column) => width > widths[best] ? column : best, 0);
    if (widths[widest] <= NARROWEST_COLUMN) return recordLines(rows, room);
    widths[widest]--;
  }
  const aligned = ({ text, width }: Painted, column: number): string => {
    const spare = Math.max(0, widths[column] - width);
    const left = { left: 0, center: spare >> 1, right: spare }[alignments[column]];
    return " ".repeat(left) + text + " ".repeat(spare - left);
  };
  const [header, ...body] = rows.map((row) => {
    const cells = row.map((cell, column) => wrapRuns(cell, widths[column]));
    const tallest = cells.reduce((a, b) => a.length > b.length ? a : b);
    return tallest.map((_, at) =>
      cells.map((cell, column) => aligned(cell[at] ?? { text: "", width: 0 }, column)).join(COLUMN_GAP).trimEnd()
    );
  });
  return [...header.map(bold), dim(widths.map((width) => "─".repeat(width)).join(COLUMN_GAP)), ...body.flat()];
}

/** A table that is too wide for the terminal: each cell on a line of its own, after its column's name. */
function recordLines([header, ...body]: Table["rows"], width: number): string[] {
  const field = (cell: Run[], column: number): Run[] => {
    return [...header[column], { text: ": ", styles: [] }, ...cell, { text: "\n", styles: [] }];
  };
  const records = body.map((row) => row.flatMap(field));
  const runs = records.length > 0 ? records : header;
  return runs.flatMap((record) => wrapRuns(record, width).map(({ text }) => text));
}

/** Wraps the bare text, and then paints each line by itself, so that a pager can begin at any of them. */
function wrapRuns(styled: Run[], width: number): Painted[] {
  const runs = getColorEnabled() ? styled : styled.map(withMarks);
  const whole = runs.map(({ text }) => text).join("");
  let [at, nth, runStart] = [0, 0, 0];
  return wrap(whole, width).map((line) => {
    let text = "";
    for (const end = at + line.length; at < end;) {
      while (runStart + runs[nth].text.length <= at) runStart += runs[nth++].text.length;
      const part = whole.slice(at, Math.min(end, runStart + runs[nth].text.length));
      text += runs[nth].styles.reduce((painted, style) => PAINTS[style](painted), part);
      at += part.length;
    }
    if (whole[at] === " " || whole[at] === "\n") at++;
    return { text, width: displayWidth(line) };
  });
}

/** Without colours, the styles that change the meaning keep their marks. */
function withMarks({ text, styles }: Run): Run {
  const marks = styles.includes("code") ? "`" : styles.includes("struck") ? "~~" : "";
  return { text: marks + text + marks, styles };
}
