import { hasFailed } from "../../../agents/events.ts";
import type { Session } from "../../../core/session.ts";
import type { DetailedStep } from "../../../store/conversations.ts";
import type { Step } from "../../../store/types.ts";
import { cleanBlock } from "../clean.ts";
import {
  blocksBelow,
  changeOf,
  type ConversationView,
  isMessage,
  outcomeOf,
  repeatsEdit,
  shortPath,
  speakerLine,
  startsTurn,
} from "../conversation_view.ts";
import { markdownLines } from "../markdown/for_terminal.ts";
import { cyan, dim, green, red, terminalWidth, yellow } from "../terminal.ts";
import { displayWidth, wrap } from "../width.ts";

const READING_WIDTH = 100;
const INDENT = "  ";
const DIFF_PAINTS = { added: green, removed: red, place: cyan, same: String };

/** A conversation for a terminal or a pipe, below `start`. Only a terminal has its replies' Markdown rendered. */
export function textView(session: Session, start: string): ConversationView {
  const room = terminalWidth();
  const width = (room === Infinity ? room : Math.min(room, READING_WIDTH)) - INDENT.length;
  return {
    start,
    *step(step, before): Generator<string> {
      if (repeatsEdit(step, before)) return;
      if (startsTurn(step, before)) {
        yield `\n${speakerLine(step, session)}${step.undone ? `  ${yellow("[undone]")}` : ""}\n`;
      } else if (isMessage(step) || isMessage(before!)) yield "\n";
      if (step.form) yield indented([yellow(`[${step.form}]`)]);
      yield indented(stepLines(step, session, width));
      for (const block of blocksBelow(step)) yield indented(detailLines(step, cleanBlock(block), room - INDENT.length));
    },
  };
}

function indented(lines: string[]): string {
  return lines.map((line) => `${line && INDENT + line}\n`).join("");
}

function stepLines(step: DetailedStep, session: Session, width: number): string[] {
  if (step.kind === "edit") return wrap(`edited ${shortPath(step.text, session)}`, width).map(dim);
  if (step.kind === "command") return commandLines(step, width);
  const text = cleanBlock(step.text);
  return step.kind === "reply" && width < Infinity ? markdownLines(text, width) : wrap(text, width);
}

function commandLines(step: Step, width: number): string[] {
  const lines = wrap(cleanBlock(step.text.trimEnd()), width - 2).map((line, at) => `${at ? " " : "$"} ${line}`);
  const outcome = outcomeOf(step);
  const fits = displayWidth(lines.at(-1)!) + outcome.length + 4 <= width;
  const shown = lines.map(dim);
  const paint = hasFailed(step) ? red : step.status === "completed" ? green : dim;
  if (outcome) shown.push(`${fits ? shown.pop() : ""}  ${paint(`[${outcome}]`)}`);
  return shown;
}

/** A bar sets output apart, so that none of it can pass for a step. A pipe gets each line as it is, with its tabs. */
function detailLines({ kind }: Step, block: string, width: number): string[] {
  const fitted = (line: string, room: number): string[] => room < Infinity ? wrap(line, room) : [line];
  const bar = dim("│");
  return block.split("\n").flatMap((line) => {
    if (kind === "command") return fitted(line, width - 4).map((part) => `  ${bar}${part && ` ${part}`}`);
    const paint = DIFF_PAINTS[changeOf(line)];
    return fitted(line.slice(1), width - 3).map((part, at) => `  ${paint((at ? " " : line.slice(0, 1)) + part)}`);
  });
}
