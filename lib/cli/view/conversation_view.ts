import type { JsonObject } from "../../core/json.ts";
import { isWithin, withTilde } from "../../core/paths.ts";
import type { Session } from "../../core/session.ts";
import { formatLocal } from "../../core/time.ts";
import type { Step } from "../../store/types.ts";
import { formatTime } from "./age.ts";
import { cleanBlock, cleanLine } from "./clean.ts";
import { bold, cyan, dim, green, red, terminalWidth } from "./terminal.ts";
import { displayWidth, wrap } from "./width.ts";

const READING_WIDTH = 100;
const INDENT = "  ";

/** The line above a message: who spoke, and when. */
export function speakerLine({ kind, time }: Pick<Step, "kind" | "time">, { tool }: Session): string {
  return `${bold(kind === "prompt" ? cyan("you") : green(cleanLine(tool)))}  ${dim(time ? formatLocal(time) : "")}`;
}

/** How a command ended and who ran it, such as `exit 1, subagent`. */
function outcomeOf({ status, exitCode, background, by, commits }: Step): string {
  const ending = exitCode === 0 ? "ok" : status === "failed" && exitCode ? `exit ${exitCode}` : status;
  const remarks = [ending !== "unknown" && ending, background && "background", commits && `commit ${commits}`];
  return [...remarks, by === "user" ? "run by you" : by === "subagent" && by].filter(Boolean).join(", ");
}

function shortPath(path: string, { dir }: Session): string {
  return cleanLine(dir && dir !== "/" && isWithin(path, dir) ? path.slice(dir.length + 1) : withTilde(path));
}

function isMessage({ kind }: Step): boolean {
  return kind === "prompt" || kind === "reply";
}

/** A prompt, or all that the agent did up to the next one. Edits of one file in a row count once. */
function turnsOf(steps: Step[]): Step[][] {
  const turns: Step[][] = [];
  for (const [at, step] of steps.entries()) {
    const before = steps[at - 1];
    if (!before || before.kind === "prompt" || step.kind === "prompt") turns.push([step]);
    else if (step.kind !== "edit" || before.kind !== "edit" || before.text !== step.text) turns.at(-1)!.push(step);
  }
  return turns;
}

/** The steps for a terminal or a pipe. */
export function conversationText(session: Session, steps: Step[]): string {
  const room = terminalWidth();
  const width = (room === Infinity ? room : Math.min(room, READING_WIDTH)) - INDENT.length;
  return turnsOf(steps).map((turn) => {
    const lines = turn.flatMap((step, at) => [
      ...at > 0 && (isMessage(step) || isMessage(turn[at - 1])) ? [""] : [],
      ...stepLines(step, session, width),
    ]);
    return `\n${speakerLine(turn[0], session)}\n${lines.map((line) => `${line && INDENT + line}\n`).join("")}`;
  }).join("");
}

function stepLines(step: Step, session: Session, width: number): string[] {
  if (step.kind === "edit") return wrap(`edited ${shortPath(step.text, session)}`, width).map(dim);
  if (step.kind !== "command") return wrap(cleanBlock(step.text), width);
  const lines = wrap(cleanBlock(step.text.trimEnd()), width - 2).map((line, at) => `${at ? " " : "$"} ${line}`);
  const outcome = outcomeOf(step);
  const fits = displayWidth(lines.at(-1)!) + outcome.length + 4 <= width;
  const shown = lines.map(dim);
  const paint = step.status === "failed" || step.status === "killed" ? red : step.status === "completed" ? green : dim;
  if (outcome) shown.push(`${fits ? shown.pop() : ""}  ${paint(`[${outcome}]`)}`);
  return shown;
}

/** Backticks that outnumber every run of them in the text. */
function fenceFor(text: string, least: number): string {
  return "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}

function codeSpan(text: string): string {
  const fence = fenceFor(text, 1);
  return fence.length > 1 ? `${fence} ${text} ${fence}` : fence + text + fence;
}

/** Messages are quoted, so that a heading or an open code fence in one cannot reach beyond it. */
function stepMarkdown(step: Step, session: Session): string {
  if (step.kind === "edit") return `Edited ${codeSpan(shortPath(step.text, session))}`;
  const text = cleanBlock(step.text.trimEnd());
  if (isMessage(step)) return text.split("\n").map((line) => line ? `> ${line}` : ">").join("\n");
  const [fence, outcome] = [fenceFor(text, 3), outcomeOf(step)];
  return `Ran${outcome && ` (${outcome})`}:\n\n${fence}sh\n${text}\n${fence}`;
}

export function conversationMarkdown(session: Session, steps: Step[]): string {
  const { id, title, tool, dir, branch } = session;
  const facts = Object.entries({ Session: id, Agent: tool, Directory: dir && withTilde(dir), Branch: branch })
    .flatMap(([name, value]) => value ? `- ${name}: ${codeSpan(cleanLine(value))}` : []);
  const blocks = turnsOf(steps).flatMap((turn) => [
    `## ${turn[0].kind === "prompt" ? "You" : "Agent"}${turn[0].time ? `, ${formatLocal(turn[0].time)}` : ""}`,
    ...turn.map((step) => stepMarkdown(step, session)),
  ]);
  const heading = cleanLine(title ?? id).replace(/[\\`*_[\]<>#&~]/g, "\\$&");
  return `${[`# ${heading}`, facts.join("\n"), ...blocks].join("\n\n")}\n`;
}

/** The fields of `xmarks show --json`. */
export function stepJson({ id, hash }: Session, step: Step): JsonObject {
  const { kind, by, time, text, status, exitCode, background, commits } = step;
  const result = { status, exit_code: exitCode, background: !!background, commits: commits?.split(" ") ?? [] };
  return { session_id: id, hash, kind, by, ts: formatTime(time), text, ...kind === "command" ? result : {} };
}
