import { cleanBlock } from "../clean.ts";
import { type Block, type Item, parseMarkdown, type Table } from "./blocks.ts";
import type { Run, Style } from "./inline.ts";

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };
/** Links are only underlined, so that nothing on the page can be clicked through to another site. */
const TAGS: Record<Style, string> = {
  bold: "strong",
  italic: "em",
  struck: "s",
  code: "code",
  link: "u",
  address: "small",
};
/** The page's own title is the first level. */
const HEADINGS = ["h2", "h3", "h4", "h5", "h6", "h6"];

/** Escapes text so that a browser shows it literally. */
export function escapeHtml(text: string): string {
  return cleanBlock(text).replace(/[&<>"]/g, (char) => ENTITIES[char]);
}

/** Markdown as HTML in which no tag, attribute or address comes from the text. */
export function markdownHtml(text: string): string {
  return blocksHtml(parseMarkdown(cleanBlock(text)));
}

function blocksHtml(blocks: Block[]): string {
  return blocks.map(blockHtml).join("");
}

function blockHtml(block: Block): string {
  switch (block.kind) {
    case "paragraph":
      return element("p", runsHtml(block.runs));
    case "heading":
      return element(HEADINGS[block.level - 1], runsHtml(block.runs));
    case "code":
      return element("pre", element("code", escapeHtml(block.text)));
    case "quote":
      return element("blockquote", blocksHtml(block.blocks));
    case "list":
      return element(block.items[0].number === undefined ? "ul" : "ol", block.items.map(itemHtml).join(""));
    case "table":
      return tableHtml(block);
    case "rule":
      return "<hr>";
  }
}

function itemHtml({ number, blocks }: Item): string {
  return `<li${number === undefined ? "" : ` value="${number}"`}>${blocksHtml(blocks)}</li>`;
}

function tableHtml({ rows, alignments }: Table): string {
  const rowHtml = (cells: Run[][], nth: number): string => {
    const tag = nth === 0 ? "th" : "td";
    return cells.map((cell, column) => `<${tag} class="${alignments[column]}">${runsHtml(cell)}</${tag}>`).join("");
  };
  return element("table", rows.map((cells, nth) => element("tr", rowHtml(cells, nth))).join(""));
}

function runsHtml(runs: Run[]): string {
  return runs.map(({ text, styles }) => styles.reduce((html, style) => element(TAGS[style], html), escapeHtml(text)))
    .join("");
}

function element(tag: string, html: string): string {
  return `<${tag}>${html}</${tag}>`;
}
