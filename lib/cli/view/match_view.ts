// How ranked search shows its sessions and their passages.
import { withTilde } from "../../core/paths.ts";
import type { Session } from "../../core/session.ts";
import { formatLocal } from "../../core/time.ts";
import type { Store } from "../../store/store.ts";
import type { Match, Passage, Ranked, RankedPlace } from "../../store/types.ts";
import { cleanBlock, cleanLine } from "./clean.ts";
import { ageColumn, agentColumn, dirColumn, hashColumn, textWidth } from "./columns.ts";
import { highlight } from "./highlight.ts";
import { snippet } from "./snippet.ts";
import { type Column, renderTable } from "./table.ts";
import { bold, dim, isOnTerminal, terminalWidth, yellow } from "./terminal.ts";
import { truncate, wrap } from "./width.ts";

const READING_WIDTH = 100;
const INDENT = "    ";
const PASSAGE_LINES = 6;
const UNKNOWN_NAMED = 5;

const LABELS: Record<RankedPlace, string> = {
  prompts: "you",
  replies: "agent",
  commands: "ran",
  edits: "edited",
  output: "printed",
  notes: "about",
  logs: "log",
};

/** Who or what a passage is from, such as `you` or `printed`. */
export function passageLabel({ place, undone }: Passage): string {
  return LABELS[place] + (undone ? ", undone" : "");
}

/** The passage around its best word, on one line. */
export function passageLine({ text, focus }: Passage, width: number): string {
  return snippet(text, { locate: () => text.slice(0, focus).normalize().length, test: () => [] }, width);
}

/** Which words were taken for others, and which were not found at all. */
export function correctionRemark({ corrections, unknown = [] }: Ranked): string | false {
  const missing = unknown.slice(0, UNKNOWN_NAMED).map((word) => `"${word}"`).join(" or ");
  const remarks = corrections.map(({ typed, used }) => `took "${typed}" as "${used}"`);
  return cleanLine([...remarks, ...missing ? [`no session has ${missing}`] : []].join("; ")) || false;
}

/** An edited file's path without the session's directory. */
function shortened(passage: Passage, { dir }: Session): Passage {
  const cut = passage.place === "edits" && dir && passage.text.startsWith(`${dir}/`) ? dir.length + 1 : 0;
  return { ...passage, text: passage.text.slice(cut), focus: Math.max(0, passage.focus - cut) };
}

/** On a terminal each passage has a line of its own, below the title. In a pipe each session is one line. */
export function matchTable(store: Store, { matches, words }: Ranked): string {
  const sessionOf = ({ session }: Match): Session => session;
  const paint = (text: string): string => highlight(text, words);
  const passageColumn: Column<Match> = {
    header: "MATCH",
    cell: ({ session, passages: [best] }, width) => best ? passageLine(shortened(best, session), width) : "-",
    maxWidth: textWidth(store),
  };
  const table = renderTable<Match>([
    hashColumn(sessionOf),
    ...matches.some(({ session }) => session.tool !== matches[0].session.tool) ? [agentColumn(sessionOf)] : [],
    dirColumn(({ session }: Match) => session.dir),
    { header: "SUMMARY", cell: ({ session }) => session.title ?? "-", maxWidth: textWidth(store), paint },
    ...isOnTerminal() ? [] : [passageColumn],
    ageColumn(({ session }: Match) => session.updated),
  ], matches);
  if (!isOnTerminal()) return table;
  const [header, ...rows] = table.trimEnd().split("\n");
  const lines = matches.flatMap(({ session, passages: [best] }, at) => {
    if (!best || (isTitle(best, session) && !rows[at].includes("..."))) return rows[at];
    const label = `${INDENT}${passageLabel(best)}: `;
    return [
      rows[at],
      dim(label) +
      paint(cleanLine(passageLine(shortened(best, session), Math.min(terminalWidth(), 200) - label.length))),
    ];
  });
  return `${[header, ...lines].join("\n")}\n`;
}

function isTitle({ text }: Passage, { title }: Session): boolean {
  return text.trim() === title;
}

/** The form of `xf -l`. */
export function matchDetails({ session, passages }: Match, words: string[]): string {
  const { hash, starred, title = "-", tool, dir, branch, updated } = session;
  const width = Math.min(terminalWidth(), READING_WIDTH);
  const facts = [tool, dir && withTilde(dir), branch, updated && formatLocal(updated)].filter(Boolean).join(", ");
  const name = cleanLine(hash + (starred ? "*" : ""));
  const heading = `${yellow(name)}  ${bold(truncate(cleanLine(title), width - name.length - 2))}`;
  const blocks = passages.toSorted((a, b) => a.time - b.time).flatMap((passage) => [
    "",
    dim(`  ${passageLabel(passage)}${passage.time ? `  ${formatLocal(passage.time)}` : ""}`),
    ...passage.command
      ? [dim(`${INDENT}$ ${passageLine({ ...passage, text: cleanLine(passage.command), focus: 0 }, width - 6)}`)]
      : [],
    ...linesAround(shortened(passage, session), width - INDENT.length).map((line) => INDENT + highlight(line, words)),
  ]);
  return `${[heading, ...wrap(cleanLine(facts), width).map(dim), ...blocks].join("\n")}\n`;
}

function linesAround({ text, focus }: Passage, width: number): string[] {
  const linesOf = (part: string): string[] => wrap(cleanBlock(part), width).filter((line) => line.trim());
  const lines = linesOf(text);
  const first = Math.max(0, Math.min(linesOf(text.slice(0, focus + 1)).length - 3, lines.length - PASSAGE_LINES));
  return lines.slice(first, first + PASSAGE_LINES);
}
