// What an open thread is doing. Its rollout shows turns and questions; only a hook sees a permission prompt.
import { asArray, asObject, asText, asTime, type JsonObject, parseObject } from "../../core/json.ts";
import type { ProcessInfo, ProcessTable } from "../../core/process_table.ts";
import { fingerprint } from "../../core/text.ts";
import { type HookNote, INPUT, type OpenSession } from "../open_signs.ts";
import { recordsFromEnd } from "../shared/file_end.ts";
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
const WANTED = /"(?:task_\w+|turn_\w+|\w+_call|\w+_call_output|CommandExecution|FileChange)"/;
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
  if (call && !wasAnswered(thread, note, call, steps)) {
    const { waitingFor, pending, isOpaque } = note.request!;
    return isOpaque || !thread.holder ? {} : { state: "waiting", since: note.time, waitingFor, pending };
  }
  if (TURN_STARTS.includes(first.type)) return { state: "busy", since: first.time };
  return calls.length > 0 ? { state: "busy", since: note?.time } : {};
}

/** The steps from the last start or end of a turn on. Of a long turn, only the latest ones. */
function lastTurn(rollout: string): Step[] {
  const steps: Step[] = [];
  for (const { timestamp, payload } of recordsFromEnd(rollout, WANTED)) {
    steps.unshift({ ...asObject(payload), time: asTime(timestamp) ?? 0 });
    if (TURN_STARTS.includes(steps[0].type) || TURN_ENDS.includes(steps[0].type)) break;
  }
  return steps;
}

/** A script that is held up, as by a prompt, reports that it is still running. */
function isResult({ type, output }: Step): boolean {
  const text = asText(output) ?? asText(asObject(asArray(output)[0]).text);
  return String(type).endsWith("_output") && !text?.startsWith("Script running");
}

/** Codex records nothing of an approval until the command ends. Before that, the command's process shows it. */
function wasAnswered({ id, holder, processes }: Thread, note: HookNote, call: Step, steps: Step[]): boolean {
  const { command } = note.request!;
  const isOutcome = (step: Step): boolean => {
    const item = asObject(step.item);
    if (isResult(step)) return true;
    return command ? fingerprint(String(asArray(item.command).at(-1))) === command : item.type === "FileChange";
  };
  // With another reviewer, a model decides and the user is not asked.
  return steps.some(({ approvals_reviewer = "user" }) => (approvals_reviewer ?? "user") !== "user") ||
    steps.some((step) => step.time >= note.time && isOutcome(step)) ||
    (holder ? processes.childrenOf(holder.pid) : []).some(({ pid, started }) =>
      started >= call.time - 2 * SLACK - (holder?.startTicks ? 0 : 1000) &&
      processes.variableOf(pid, "CODEX_THREAD_ID") === id
    );
}
