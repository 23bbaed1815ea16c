import { clip, oneLine } from "../../../core/text.ts";
import { cleanBlock } from "../clean.ts";
import { type Block, parseMarkdown } from "../markdown/blocks.ts";

const LENGTH = 320;
/** Code and tables may come before the first words, but only so much of a text is looked at. */
const LENGTH_READ = 8000;

/** The first sentences of a Markdown text on one plain line, without its headings, code and tables. */
export function gistOf(markdown: string): string {
  return shortened(proseOf(parseMarkdown(cleanBlock(clip(markdown, LENGTH_READ)))), LENGTH);
}

/** A long line ends after a sentence if that leaves enough of it, and else after a word. */
export function shortened(line: string, length: number): string {
  if (line.length <= length) return line;
  const start = clip(line, length);
  const sentences = /^.*(?:[.!?](?= )|[。！？])/.exec(start)?.[0] ?? "";
  return sentences.length >= length / 4 ? sentences : `${start.replace(/ \S{0,30}$/, "")}…`;
}

function proseOf(blocks: Block[]): string {
  const texts = blocks.map((block, at) => {
    if (block.kind === "quote") return proseOf(block.blocks);
    if (block.kind === "list") {
      return `${block.items.map((item) => proseOf(item.blocks).replace(/[.;,]$/, "")).filter(Boolean).join("; ")}.`;
    }
    if (block.kind !== "paragraph") return "";
    const text = block.runs.map((run) => run.text).join("").trim();
    // A final colon would point at the code or table that is left out.
    return ["code", "table"].includes(blocks[at + 1]?.kind) ? text.replace(/:$/, ".") : text;
  });
  return oneLine(texts.join(" "));
}
