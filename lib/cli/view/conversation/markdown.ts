import type { Session } from "../../../core/session.ts";
import { formatLocal } from "../../../core/time.ts";
import type { Step } from "../../../store/types.ts";
import { cleanBlock } from "../clean.ts";
import {
  blocksBelow,
  type ConversationView,
  type DocumentHead,
  isMessage,
  outcomeOf,
  repeatsEdit,
  shortPath,
  startsTurn,
} from "../conversation_view.ts";

/** A conversation as a Markdown document. */
export function markdownView(session: Session, { title, facts, remarks }: DocumentHead): ConversationView {
  const list = [...facts.map(([name, value]) => `${name}: ${codeSpan(value)}`), ...remarks];
  return {
    start: `# ${title.replace(/[\\`*_[\]<>#&~]/g, "\\$&")}\n\n${list.map((item) => `- ${item}\n`).join("")}`,
    *step(step, before): Generator<string> {
      if (repeatsEdit(step, before)) return;
      if (startsTurn(step, before)) yield `\n${turnHeading(step)}\n`;
      if (step.form) yield `\n**${step.form[0].toUpperCase()}${step.form.slice(1)}:**\n`;
      yield `\n${stepMarkdown(step, session)}\n`;
      for (const block of blocksBelow(step)) yield `\n${fenced(block, step.kind === "edit" ? "diff" : "text")}\n`;
    },
  };
}

function turnHeading({ kind, time, undone }: Step): string {
  return `## ${kind === "prompt" ? "You" : "Agent"}${time ? `, ${formatLocal(time)}` : ""}${undone ? " (undone)" : ""}`;
}

/** Messages are quoted, so that a heading or an open code fence in one cannot reach beyond it. */
function stepMarkdown(step: Step, session: Session): string {
  if (step.kind === "edit") return `Edited ${codeSpan(shortPath(step.text, session))}`;
  const text = step.text.trimEnd();
  if (isMessage(step)) return cleanBlock(text).split("\n").map((line) => line ? `> ${line}` : ">").join("\n");
  const outcome = outcomeOf(step);
  return `Ran${outcome && ` (${outcome})`}:\n\n${fenced(text, "sh")}`;
}

/** Backticks that outnumber every run of them in the text. */
function fenceFor(text: string, least: number): string {
  return "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}

function fenced(text: string, language: string): string {
  const fence = fenceFor(text, 3);
  return `${fence}${language}\n${cleanBlock(text)}\n${fence}`;
}

function codeSpan(text: string): string {
  const fence = fenceFor(text, 1);
  return fence.length > 1 ? `${fence} ${text} ${fence}` : fence + text + fence;
}
