// Formats one step of a conversation for an agent.
import { hasFailed } from "../agents/events.ts";
import { withTilde } from "../core/paths.ts";
import type { DetailedStep, Step } from "../store/types.ts";
import { barredPart, outcomeOf, UNDONE } from "./answer.ts";

/** A step with all of its text in one piece, so that a position in it can be named. */
export interface NumberedStep {
  number: number;
  label: string;
  text: string;
}

/** How many characters of a diff or an output can be paged through. */
const LONGEST_DETAIL = 200_000;

export function numberedStep(step: DetailedStep, number: number): NumberedStep {
  const detail = joined(step.detail ?? []) || (hasFailed(step) ? step.errors : undefined);
  const text = step.kind === "edit" ? withTilde(step.text) : step.kind === "command" ? `$ ${step.text}` : step.text;
  return { number, label: labelOf(step), text: detail ? `${text}\n${detail}` : text };
}

function joined(blocks: Iterable<string>): string {
  let text = "";
  for (const block of blocks) {
    text += text ? `\n${block}` : block;
    if (text.length > LONGEST_DETAIL) return `${text}\n...`;
  }
  return text;
}

function labelOf(step: Step): string {
  const { kind, by, form, undone } = step;
  const name = { prompt: "user", reply: "agent", command: "command", edit: "edited" }[kind];
  const actor = (kind === "command" || kind === "edit") && by !== "agent" && `by the ${by}`;
  return [name, form, actor, kind === "command" && outcomeOf(step), undone && UNDONE].filter(Boolean).join(", ");
}

/** Formats a step with about `room` characters of its text, starting at `skip`. If it was cut, `rest` says where. */
export function stepEntry(
  { number, label, text }: NumberedStep,
  room: number,
  skip: number = 0,
): { entry: string; rest?: number } {
  const { lines, length } = barredPart(text.slice(skip), room);
  const entry = `[step ${number}, ${label}${skip > 0 ? `, after its first ${skip} characters` : ""}]\n${lines}`;
  const rest = skip + length;
  if (rest >= text.length) return { entry };
  return { entry: `${entry}\n[${text.length - rest} more characters: from ${number}, skip ${rest}]`, rest };
}
