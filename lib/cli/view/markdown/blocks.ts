// The Markdown that agents write. Line breaks stay, as they do in the agents' own displays, and HTML is only text.
import { parseInline, type Run } from "./inline.ts";

export type Block =
  | { kind: "paragraph"; runs: Run[] }
  | { kind: "heading"; level: number; runs: Run[] }
  | { kind: "code"; text: string }
  | { kind: "quote"; blocks: Block[] }
  | { kind: "list"; items: Item[] }
  | Table
  | { kind: "rule" };

export interface Item {
  /** Absent for a bullet. */
  number?: number;
  blocks: Block[];
}

export interface Table {
  kind: "table";
  alignments: ("left" | "center" | "right")[];
  /** The first is the header. Each has a cell for every column. */
  rows: Run[][][];
}

/** A block and the number of the line after it, if one of its kind starts at line `at`. */
type BlockParser = (lines: string[], at: number, depth: number) => [Block, number] | undefined;

const FENCE = /^( *)(`{3,}(?!.*`)|~{3,})/;
const HEADING = /^ {0,3}(#{1,6}) +(\S.*)/;
const RULE = /^ {0,3}([-*_])(?: ?\1){2,200} *$/;
const QUOTE = /^ {0,3}> ?/;
const ITEM = /^ {0,3}(?:[-*+]|(\d{1,9})[.)]) {1,4}(?=\S)/;
const ALIGNMENT = /^:?-+:?$/;
/** Lists and quotations that are nested deeper stay as they were written. */
const DEEPEST = 8;

export function parseMarkdown(text: string): Block[] {
  return parseBlocks(text.replaceAll("\t", "    ").split("\n"), 0);
}

function parseBlocks(lines: string[], depth: number): Block[] {
  const blocks: Block[] = [];
  const paragraph: string[] = [];
  const endParagraph = (): void => {
    if (paragraph.length > 0) blocks.push({ kind: "paragraph", runs: parseInline(paragraph.splice(0).join("\n")) });
  };
  for (let at = 0; at < lines.length;) {
    const found = blockAt(lines, at, depth);
    if (found || !lines[at].trim()) endParagraph();
    else paragraph.push(lines[at].trimEnd());
    if (found) blocks.push(found[0]);
    at = found?.[1] ?? at + 1;
  }
  endParagraph();
  return blocks;
}

function blockAt(lines: string[], at: number, depth: number): ReturnType<BlockParser> {
  const heading = HEADING.exec(lines[at]);
  if (heading) return [{ kind: "heading", level: heading[1].length, runs: parseInline(heading[2].trimEnd()) }, at + 1];
  if (RULE.test(lines[at])) return [{ kind: "rule" }, at + 1];
  const nested = depth < DEEPEST ? quoteAt(lines, at, depth) ?? listAt(lines, at, depth) : undefined;
  return nested ?? codeAt(lines, at) ?? tableAt(lines, at);
}

/** The number of the first line from `at` on that does not belong. */
function endOf(lines: string[], at: number, belongs: (line: string) => boolean): number {
  while (at < lines.length && belongs(lines[at])) at++;
  return at;
}

function indentOf(line: string): number {
  return line.length - line.trimStart().length;
}

function outdented(lines: string[], width: number): string[] {
  return lines.map((line) => line.slice(Math.min(width, indentOf(line))));
}

function codeAt(lines: string[], at: number): ReturnType<BlockParser> {
  const [, indent, fence] = FENCE.exec(lines[at]) ?? [];
  if (!fence) return;
  const closes = (line: string): boolean => line.trim().startsWith(fence) && /^(?:`+|~+)$/.test(line.trim());
  const end = endOf(lines, at + 1, (line) => !closes(line));
  return [{ kind: "code", text: outdented(lines.slice(at + 1, end), indent.length).join("\n") }, end + 1];
}

function quoteAt(lines: string[], at: number, depth: number): ReturnType<BlockParser> {
  const end = endOf(lines, at, (line) => QUOTE.test(line));
  if (end === at) return;
  const quoted = lines.slice(at, end).map((line) => line.replace(QUOTE, ""));
  return [{ kind: "quote", blocks: parseBlocks(quoted, depth + 1) }, end];
}

function listAt(lines: string[], at: number, depth: number): ReturnType<BlockParser> {
  const items: Item[] = [];
  for (let marker; (marker = ITEM.exec(lines[at] ?? "")) && !RULE.test(lines[at]);) {
    const number = marker[1] === undefined ? undefined : Number(marker[1]);
    if (items.length > 0 && (number === undefined) !== (items[0].number === undefined)) break;
    const indent = indentOf(lines[at]);
    const end = endOf(lines, at + 1, (line) => !line.trim() || indentOf(line) > indent + 1);
    const content = [lines[at].slice(marker[0].length), ...outdented(lines.slice(at + 1, end), marker[0].length)];
    items.push({ number, blocks: parseBlocks(content, depth + 1) });
    at = end;
  }
  return items.length > 0 ? [{ kind: "list", items }, at] : undefined;
}

function tableAt(lines: string[], at: number): ReturnType<BlockParser> {
  if (!lines[at].includes("|") || !lines[at + 1]?.includes("|")) return;
  const dashes = cellsOf(lines[at + 1]);
  if (!dashes.every((cell) => ALIGNMENT.test(cell)) || dashes.length !== cellsOf(lines[at]).length) return;
  const end = endOf(lines, at + 2, (line) => line.includes("|"));
  const last = dashes.length - 1;
  // A row with too many cells has a `|` in its text. The extra cells are joined to the last, so nothing is lost.
  const rows = [lines[at], ...lines.slice(at + 2, end)].map(cellsOf).map((cells) =>
    dashes.map((_, column) => parseInline(column < last ? cells[column] ?? "" : cells.slice(last).join(" | ")))
  );
  const alignments = dashes.map((cell) => !cell.endsWith(":") ? "left" : cell.startsWith(":") ? "center" : "right");
  return [{ kind: "table", alignments, rows }, end];
}

function cellsOf(line: string): string[] {
  return line.trim().replace(/^\||(?<!\\)\|$/g, "").split(/(?<!\\)\|/).map((cell) =>
    cell.trim().replaceAll("\\|", "|")
  );
}
