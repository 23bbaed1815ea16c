import type { Outline, OutlinedProject, OutlinedSession } from "./outline.ts";

/** A code span, or a character that could begin markup or HTML. An underscore within a word cannot. */
const SPECIAL = /(?<!`)(`[^`]+`)(?!`)|[\\`*[\]<~]|&(?=#?\w+;)|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])/g;

/** A report to paste into a chat, an issue or a page. It leaves out what only its author can use, such as hashes. */
export function reportMarkdown({ heading, figures, projects }: Outline): string {
  return [`# ${heading}\n`, ...figures ? [`${figures}.\n`] : [], ...projects.flatMap(projectBlocks)].join("\n");
}

function projectBlocks({ name, sessions, remark, lists }: OutlinedProject): string[] {
  return [
    `## ${escaped(name)}\n`,
    sessions.map(sessionItem).join("") + (remark ? `- ${remark}\n` : ""),
    ...lists.map(([heading, items]) => `**${heading}**\n\n${items.map((item) => `- ${escaped(item)}\n`).join("")}`),
  ].filter(Boolean);
}

function sessionItem({ title, facts, summary, commits }: OutlinedSession): string {
  const about = `**${escaped(title)}** (${escaped(facts.join(", "))})${summary ? `: ${escaped(summary)}` : ""}`;
  const commitLines = commits.map(({ id, subject }) => `  - ${id ? `\`${id}\` ` : ""}${escaped(subject)}\n`);
  return `- ${about}\n${commitLines.join("")}`;
}

/** Escapes a line for Markdown, sparingly, so that it also reads well unrendered. Its code spans are kept. */
function escaped(text: string): string {
  return text.trim().replace(SPECIAL, (mark, span) => span ?? `\\${mark}`)
    .replace(/^(?:#+(?= |$)|[>+-])/, "\\$&").replace(/^(\d+)([.)])(?= |$)/, "$1\\$2");
}
