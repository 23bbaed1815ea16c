import { clip, oneLine } from "../../../core/text.ts";
import { cleanBlock } from "../clean.ts";
import { type Block, parseMarkdown } from "../markdown/blocks.ts";

const LENGTH = 320;
/** Code and tables may come before the first words, but only so much of a text is looked at. */
const LENGTH_READ = 8000;

/** The first sentences of a Markdown text on one plain line, without its headings, code and tables. */
export function gistOf(markdown: string): string {
  const text = proseOf(parseMarkdown(cleanBlock(clip(markdown, LENGTH_READ))));
  if (text.length <= LENGTH) return text;
  const start = clip(text, LENGTH);
  return /^.{80,}(?:[.!?](?= )|[。！？])/.exec(start)?.[0] ?? `${start.replace(/ \S{0,30}$/, "")}…`;
}

function proseOf(blocks: Block[]): string {
  const texts = blocks.map((block, at) => {
    if (block.kind === "quote") return proseOf(block.blocks);
    if (block.kind === "list") {
      return `${block.items.map((item) => proseOf(item.blocks).replace(/[.;,]$/, "")).filter(Boolean).join("; ")}.`;
    }
    if (block.kind !== "paragraph") return "";
    const text = block.runs.map((run) => run.text).join("").trim();
    // A colon would point at what is left out.
    return ["code", "table"].includes(blocks[at + 1]?.kind) ? text.replace(/:$/, ".") : text;
  });
  return oneLine(texts.join(" "));
}
