import type { Session } from "../core/session.ts";
import { clip } from "../core/text.ts";
import { Conversations } from "../store/conversations.ts";
import type { Store } from "../store/store.ts";
import type { Step } from "../store/types.ts";

const STEP_LENGTH = 900;
const STEPS_FROM_START = 12;
const STEPS_FROM_END = 60;
const GAP = "[…]";

/** The start and the end of a conversation as masked text for a model, in at most `maxLength` characters. */
export async function excerpt(store: Store, session: Session, maxLength: number): Promise<string> {
  const todos = session.todos?.length
    ? [clip(`Open on the agent's list: ${session.todos.join("; ")}`, STEP_LENGTH)]
    : [];
  const start = fitting(await store.part(Conversations).steps(session, { first: STEPS_FROM_START }), maxLength / 3);
  const latest = (await store.part(Conversations).steps(session, { last: STEPS_FROM_END })).reverse();
  const overlap = latest.findIndex(({ id }) => start.has(id));
  const room = maxLength - [...start.values(), ...todos].join("\n").length - GAP.length - 2;
  const end = fitting(overlap < 0 ? latest : latest.slice(0, overlap), room);
  return [...start.values(), ...end.size === overlap ? [] : [GAP], ...[...end.values()].reverse(), ...todos].join("\n");
}

function fitting(steps: Step[], room: number): Map<number, string> {
  const lines = new Map<number, string>();
  for (const step of steps) {
    const line = describe(step);
    if ((room -= line.length + 1) < 0) break;
    lines.set(step.id, line);
  }
  return lines;
}

function describe({ kind, form, text, exitCode }: Step): string {
  const labels = { prompt: "User", reply: "Agent", edit: "Edited", command: `Ran (exit ${exitCode ?? "unknown"})` };
  const label = form ? `${labels[kind]} (${form})` : labels[kind];
  const length = kind === "command" ? STEP_LENGTH / 4 : STEP_LENGTH;
  return `${label}: ${text.length > length ? `${clip(text, length)} ${GAP}` : text}`;
}
