import { bold, cyan, dim, red, terminalWidth, yellow } from "../terminal.ts";
import { displayWidth, wrap } from "../width.ts";
import type { Outline, OutlinedProject, OutlinedSession } from "./outline.ts";

/** Longer lines are hard to read. */
const WIDEST = 120;

type Paint = (text: string) => string;

/** A report for a terminal. In a pipe no line is broken. */
export function reportText({ heading, figures, projects }: Outline): string {
  return [withAside("", heading, bold, figures), ...projects.map(projectText)].join("\n");
}

function projectText({ name, figures, sessions, remark, lists }: OutlinedProject): string {
  const parts = [
    ...sessions.map(sessionText),
    remark && hanging("  ", `${remark} (--headless)`, dim),
    lists.map(([heading, items]) => listText(heading, items)).join(""),
  ];
  return withAside("", name, (text) => bold(cyan(text)), figures) + parts.filter(Boolean).join("\n");
}

function listText(heading: string, items: string[]): string {
  const title = bold(heading === "Blockers" ? red(heading) : heading);
  return `  ${title}\n${items.map((item) => hanging("  - ", item)).join("")}`;
}

function sessionText({ hash, title, facts, summary, commits }: OutlinedSession): string {
  const indent = " ".repeat(hash.length + 4);
  const commitLines = commits.map(({ id = "commit", subject }) =>
    hanging(`${indent}${id} `, subject).replace(id, () => yellow(id))
  );
  return withAside(`  ${hash}  `, title, bold, facts.join(", ")).replace(hash, () => yellow(hash)) +
    (summary ? hanging(indent, summary) : "") + commitLines.join("");
}

function width(): number {
  return Number.isFinite(terminalWidth()) ? Math.min(terminalWidth(), WIDEST) : Infinity;
}

/** The text after `start`, with its further lines indented as far. */
function hanging(start: string, text: string, paint: Paint = (line) => line): string {
  const lines = wrap(text, width() - start.length);
  return lines.map((line, nth) => `${nth === 0 ? start : " ".repeat(start.length)}${paint(line)}\n`).join("");
}

/** Like `hanging`, with a dim remark after the text, or below it if there is no room. */
function withAside(start: string, text: string, paint: Paint, aside: string): string {
  if (!aside) return hanging(start, text, paint);
  return displayWidth(`${start}${text}  (${aside})`) <= width()
    ? `${start}${paint(text)}  ${dim(`(${aside})`)}\n`
    : hanging(start, text, paint) + hanging(" ".repeat(start.length), `(${aside})`, dim);
}
