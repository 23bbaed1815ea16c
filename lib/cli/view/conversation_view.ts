// What all forms of a conversation share. Each form is in conversation/.
import { hasFailed } from "../../agents/events.ts";
import { isWithin, withTilde } from "../../core/paths.ts";
import { maskSecrets } from "../../core/secrets/mask.ts";
import type { Session } from "../../core/session.ts";
import { formatLocal } from "../../core/time.ts";
import type { Slice } from "../../core/usage.ts";
import type { DetailedStep } from "../../store/conversations.ts";
import type { Store } from "../../store/store.ts";
import type { Step } from "../../store/types.ts";
import { cleanLine } from "./clean.ts";
import { tagList, titleWithoutNote } from "./session_view.ts";
import { bold, cyan, dim, green } from "./terminal.ts";
import { usageFields } from "./usage_view.ts";

/** One form of a conversation, as text that is made while the steps come in. */
export interface ConversationView {
  start: string;
  step(step: DetailedStep, before: Step | undefined): Iterable<string>;
  end?(): string;
}

/** The top of a document that may be shared. `remarks` say which part of the conversation it lacks. */
export interface DocumentHead {
  title: string;
  facts: [name: string, value: string][];
  remarks: string[];
}

const PART_LENGTH = 64_000;

/** Renders the steps, in parts that are large enough to be written efficiently. */
export async function* rendered(view: ConversationView, steps: AsyncIterable<DetailedStep>): AsyncGenerator<string> {
  let part = view.start;
  let before: Step | undefined;
  for await (const step of steps) {
    for (const text of view.step(step, before)) {
      part += text;
      if (part.length < PART_LENGTH) continue;
      yield part;
      part = "";
    }
    before = step;
  }
  yield part + (view.end?.() ?? "");
}

/** The line above a message: who spoke, and when. */
export function speakerLine({ kind, time }: Pick<Step, "kind" | "time">, { tool }: Session): string {
  return `${bold(kind === "prompt" ? cyan("you") : green(cleanLine(tool)))}  ${dim(time ? formatLocal(time) : "")}`;
}

/** A turn is a prompt, or all that the agent did up to the next one. It is undone as a whole, or not at all. */
export function startsTurn(step: Step, before: Step | undefined): boolean {
  return !before || before.kind === "prompt" || step.kind === "prompt" || !before.undone !== !step.undone;
}

/** Edits of one file in a row count once, unless there is a diff to show. */
export function repeatsEdit(step: DetailedStep, before: Step | undefined): boolean {
  return step.kind === "edit" && !step.detail && before?.kind === "edit" && before.text === step.text &&
    !startsTurn(step, before);
}

export function isMessage({ kind }: Step): boolean {
  return kind === "prompt" || kind === "reply";
}

/** A failed command's error lines and last lines. */
export function failureLines(step: Step): string | undefined {
  return hasFailed(step) && step.errors || undefined;
}

/** The blocks to show below a command or an edit. */
export function blocksBelow(step: DetailedStep): Iterable<string> {
  const failure = failureLines(step);
  return step.detail ?? (failure ? [failure] : []);
}

/** How a command ended and who ran it, such as `exit 1, subagent`. */
export function outcomeOf({ status, exitCode, background, by, commits }: Step): string {
  const ending = exitCode === 0 ? "ok" : status === "failed" && exitCode ? `exit ${exitCode}` : status;
  const remarks = [ending !== "unknown" && ending, background && "background", commits && `commit ${commits}`];
  return [...remarks, by === "user" ? "run by you" : by === "subagent" && by].filter(Boolean).join(", ");
}

/** What a line of a diff is. */
export function changeOf(line: string): "added" | "removed" | "place" | "same" {
  return line[0] === "+" ? "added" : line[0] === "-" ? "removed" : line.startsWith("@@") ? "place" : "same";
}

export function shortPath(path: string, { dir }: Session): string {
  return cleanLine(dir && dir !== "/" && isWithin(path, dir) ? path.slice(dir.length + 1) : withTilde(path));
}

/** The Store leaves notes and names as they were typed, so they are masked here. */
export function documentHead(store: Store, session: Session, remarks: string[], usage?: Slice[]): DocumentHead {
  const { id, note, tool, dir, branch } = session;
  const fit = (text: string): string => cleanLine(maskSecrets(text));
  const title = titleWithoutNote(store, session) ?? note;
  const facts = Object.entries({
    Agent: tool,
    Directory: dir && withTilde(dir),
    Branch: branch,
    Note: note !== title && note,
    Tags: tagList(session),
    ...usageFields(usage),
  }).flatMap(([name, value]): [string, string][] => value ? [[name, fit(value)]] : []);
  return { title: title ? fit(title) : cleanLine(id), facts: [["Session", cleanLine(id)], ...facts], remarks };
}
