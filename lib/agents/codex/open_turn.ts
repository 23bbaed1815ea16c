// What an open thread is doing. Its rollout shows turns and questions; only a hook sees a permission prompt.
import { asArray, asObject, asText, asTime, type JsonObject, parseObject } from "../../core/json.ts";
import type { ProcessInfo, ProcessTable } from "../../core/process_table.ts";
import { fingerprint } from "../../core/text.ts";
import { type HookNote, INPUT, type OpenSession } from "../open_signs.ts";
import { linesFromEnd, recordsFromEnd } from "../shared/file_end.ts";
import { questionIn } from "../shared/questions.ts";

export interface Thread {
  id: string;
  rollout: string;
  /** The process that runs its commands. */
  holder?: ProcessInfo;
  processes: ProcessTable;
}

/** A record's payload, with the record's time. */
type Step = JsonObject & { time: number };

const TURN_STARTS: unknown[] = ["task_started", "turn_started"];
const TURN_ENDS: unknown[] = ["task_complete", "turn_complete", "turn_aborted"];
const TURN_EDGE = /"(?:task|turn)_(?:started|complete|aborted)"/;
const STEP = /_call(?:_output)?"|"item_completed"/;
/** A record's type is within this many characters of its start. */
const HEAD_LENGTH = 200;
const MOST_STEPS = 30;
const [TURN_BYTES, CONTEXT_BYTES] = [64 * 1024, 8 * 1024 * 1024];
/** The kernel and Codex read their clocks at slightly different moments. */
const SLACK = 100;

export function activityOf(thread: Thread, note: HookNote | undefined): Omit<OpenSession, "id"> {
  const steps = lastTurn(thread.rollout);
  const [first, last] = [steps[0], steps.at(-1)];
  if (!last) return {};
  if (TURN_ENDS.includes(first.type)) return { state: "idle", since: first.time };
  // A turn that was killed has no end, and does not go on when the thread is resumed.
  const opened = Math.round(thread.holder?.started ?? 0);
  if (last.time < opened - SLACK) return { state: "idle", since: opened };

  const calls = steps.filter(({ type }) => String(type).endsWith("_call"));
  const unanswered = calls.filter((call) => !steps.some((step) => step.call_id === call.call_id && isResult(step)));
  const question = unanswered.find(({ name }) => name === "request_user_input");
  if (question) {
    const pending = questionIn(parseObject(asText(question.arguments) ?? ""));
    return { state: "waiting", since: question.time, waitingFor: INPUT, pending };
  }
  const call = note?.request && unanswered.findLast(({ time }) => time <= note.time + SLACK);
  if (call && !wasAnswered(thread, note, call, steps) && asksUser(thread.rollout)) {
    const { waitingFor, pending, isOpaque } = note.request!;
    return isOpaque || !thread.holder ? {} : { state: "waiting", since: note.time, waitingFor, pending };
  }
  if (TURN_STARTS.includes(first.type)) return { state: "busy", since: first.time };
  return steps.some(({ call_id }) => call_id) ? { state: "busy", since: note?.time } : {};
}

/** The last start or end of a turn, if it is near the end of the file, followed by the latest steps. */
function lastTurn(rollout: string): Step[] {
  const steps: Step[] = [];
  for (const line of linesFromEnd(rollout, TURN_BYTES)) {
    const head = line.slice(0, HEAD_LENGTH);
    const isEdge = TURN_EDGE.test(head);
    const record = (isEdge || (steps.length < MOST_STEPS && STEP.test(head))) && parseObject(line);
    if (!record) continue;
    steps.unshift({ ...asObject(record.payload), time: asTime(record.timestamp) ?? 0 });
    if (isEdge) break;
  }
  return steps;
}

/** Whether approvals go to the user. Codex can be set to let a model decide instead. */
function asksUser(rollout: string): boolean {
  const [context] = recordsFromEnd(rollout, /^.{0,100}"turn_context"/, CONTEXT_BYTES);
  return (asObject(context?.payload).approvals_reviewer ?? "user") === "user";
}

/**
 * Whether a step is a call's final output. A script that is blocked, as by a prompt, only reports that it still runs.
 */
function isResult({ type, output }: Step): boolean {
  const text = asText(output) ?? asText(asObject(asArray(output)[0]).text);
  return String(type).endsWith("_output") && !text?.startsWith("Script running");
}

/**
 * Whether the user has answered the request. Codex records nothing until the command ends, so we also look for its
 * process.
 */
function wasAnswered({ id, holder, processes }: Thread, note: HookNote, call: Step, steps: Step[]): boolean {
  const { command } = note.request!;
  const isOutcome = (step: Step): boolean => {
    const item = asObject(step.item);
    if (isResult(step)) return true;
    return command ? fingerprint(String(asArray(item.command).at(-1))) === command : item.type === "FileChange";
  };
  return steps.some((step) => step.time >= note.time && isOutcome(step)) ||
    (holder ? processes.childrenOf(holder.pid) : []).some(({ pid, started }) =>
      started >= call.time - 2 * SLACK - (holder?.startTicks ? 0 : 1000) &&
      processes.variableOf(pid, "CODEX_THREAD_ID") === id
    );
}
