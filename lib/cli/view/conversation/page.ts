import { hasFailed } from "../../../agents/events.ts";
import { findAgent } from "../../../agents/registry.ts";
import type { Session } from "../../../core/session.ts";
import { clip, oneLine } from "../../../core/text.ts";
import { formatLocal } from "../../../core/time.ts";
import type { DetailedStep } from "../../../store/conversations.ts";
import type { Step } from "../../../store/types.ts";
import {
  changeOf,
  type ConversationView,
  type DocumentHead,
  failureLines,
  isMessage,
  outcomeOf,
  repeatsEdit,
  shortPath,
  startsTurn,
} from "../conversation_view.ts";
import { escapeHtml, markdownHtml } from "../markdown/for_page.ts";
import { truncate } from "../width.ts";
import { PAGE_STYLE } from "./page_style.ts";

/** The browser would refuse a script or a request, even if some text did get through as markup. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'";
const CONTENTS_WIDTH = 90;

/** A conversation as one page of HTML that needs nothing else. */
export function pageView(session: Session, head: DocumentHead): ConversationView {
  const agent = findAgent(session.tool)?.label ?? session.tool;
  const contents: string[] = [];
  return {
    start: pageStart(head),
    *step(step, before): Generator<string> {
      if (repeatsEdit(step, before)) return;
      if (step.kind === "prompt") contents.push(contentsEntry(step, contents.length + 1));
      if (startsTurn(step, before)) yield `${before ? "</section>\n" : ""}${turnStart(step, agent, contents.length)}`;
      if (isMessage(step)) yield messageHtml(step);
      else yield* actionHtml(step, session);
    },
    end(): string {
      const nav = contents.length > 1 ? `<nav aria-label="Prompts"><ol>\n${contents.join("")}</ol></nav>\n` : "";
      return `</section>\n</main>\n${nav}<footer>Written by xmarks. The credentials that it recognised are masked.</footer>\n</body>\n</html>\n`;
    },
  };
}

function pageStart({ title, facts, remarks }: DocumentHead): string {
  const list = facts.map(([name, value]) => `<div><dt>${name}</dt><dd>${escapeHtml(value)}</dd></div>`);
  return `<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>${escapeHtml(title)}</title>
<style>${PAGE_STYLE}</style>
</head>
<body>
<header>
<h1>${escapeHtml(title)}</h1>
<dl>${list.join("")}</dl>
${remarks.map((remark) => `<p>${escapeHtml(remark)}</p>`).join("")}
</header>
<main>
`;
}

function contentsEntry({ text, undone }: Step, nth: number): string {
  const start = escapeHtml(truncate(oneLine(clip(text, 10 * CONTENTS_WIDTH)), CONTENTS_WIDTH));
  return `<li><a href="#prompt-${nth}">${undone ? `<s>${start}</s>` : start}</a></li>\n`;
}

function turnStart({ kind, time, undone }: Step, agent: string, prompts: number): string {
  const isPrompt = kind === "prompt";
  const classes = `${isPrompt ? "user" : "agent"}${undone ? " undone" : ""}`;
  const when = time ? ` <time datetime="${new Date(time).toISOString()}">${formatLocal(time)}</time>` : "";
  const mark = undone ? ` ${badge("undone")}` : "";
  return `<section class="${classes}"${isPrompt ? ` id="prompt-${prompts}"` : ""}>
<div class="speaker"><b>${isPrompt ? "User" : escapeHtml(agent)}</b>${when}${mark}</div>\n`;
}

function badge(text: string, mood: string = "noted"): string {
  return `<span class="badge ${mood}">${escapeHtml(text)}</span>`;
}

function messageHtml({ kind, text, form }: Step): string {
  const html = kind === "reply" ? markdownHtml(text) : `<p>${escapeHtml(text.trimEnd())}</p>`;
  return `<div class="message${form ? ` ${form}` : ""}" dir="auto">${form ? badge(form) : ""}${html}</div>\n`;
}

/** A command or an edit, which unfolds to its output or diff. */
function* actionHtml(step: DetailedStep, session: Session): Generator<string> {
  const line = actionLine(step, session);
  yield `<div class="action ${step.kind}">`;
  if (step.detail) {
    yield `<details><summary class="line">${line}</summary><pre>`;
    // A browser drops the newline that directly follows <pre>.
    for (const block of step.detail) yield step.kind === "edit" ? diffHtml(block) : `\n${escapeHtml(block)}`;
    yield "</pre></details>";
  } else yield `<div class="line">${line}</div>`;
  const failure = failureLines(step);
  yield `${failure ? `<pre class="failure">${escapeHtml(failure)}</pre>` : ""}</div>\n`;
}

function actionLine(step: Step, session: Session): string {
  if (step.kind === "edit") return `<code><i>edited</i> ${escapeHtml(shortPath(step.text, session))}</code>`;
  // The reader of the page is not the one who ran it.
  const outcome = outcomeOf(step).replace("run by you", "run by the user");
  const mood = hasFailed(step) ? "bad" : step.status === "completed" ? "good" : "plain";
  return `<code><i>$</i> ${escapeHtml(step.text.trimEnd())}</code>${outcome && badge(outcome, mood)}`;
}

function diffHtml(block: string): string {
  return block.split("\n").map((line) => `<span class="${changeOf(line)}">${escapeHtml(line)}\n</span>`).join("");
}
