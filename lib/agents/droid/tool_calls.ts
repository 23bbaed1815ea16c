import { asArray, asObject, asText, type JsonObject, parseObject } from "../../core/json.ts";
import { absolute } from "../../core/paths.ts";
import { commitsIn, mayCommit, type Stamp } from "../events.ts";
import type { FileChange } from "../shared/patch.ts";
import { isOnWindows } from "../shared/tool_texts.ts";
import type { Reading } from "../source.ts";
import { madeChanges, requestedChanges } from "./edits.ts";
import { killedBy, SHELL_TOOL, shellReport } from "./shell.ts";

/** A call that awaits its result. */
type Pending =
  | { tool: "shell"; commits: boolean; kills: string[] }
  | { tool: "edit"; changes: FileChange[] }
  | { tool: "question" }
  | { tool: "plan"; time: number };

export interface ToolState {
  pending: Record<string, Pending>;
  /** The calls that left a command running, by its process. */
  jobs: Record<string, string>;
  /** Where the agent worked at this point of the session. */
  cwd?: string;
}

/** Stands in for a result that comes later. */
const NO_RESULT_YET = "__TOOL_RESULT_PENDING__";

/** Turns tool calls and their results into events. */
export class ToolCalls {
  constructor(private readonly reading: Reading, private readonly state: ToolState) {}

  awaits(call: string): boolean {
    return Object.hasOwn(this.state.pending, call);
  }

  started({ id, name, input }: JsonObject, { time, key }: Stamp): void {
    const call = asText(id);
    if (!call) return;
    const pending = this.#start(call, name, asObject(input), { time, key: `${key} ${call}` });
    if (pending) this.state.pending[call] = pending;
  }

  #start(call: string, tool: unknown, input: JsonObject, stamp: Stamp): Pending | undefined {
    const { reading: { emit, facts: { subagent }, wantsDetails }, state: { cwd } } = this;
    const [command, questions, plan] = [input.command, input.questionnaire, input.plan].map(asText);
    if (tool === SHELL_TOOL && command) {
      const by = subagent ? "subagent" : "agent";
      emit({ kind: "command", ...stamp, call, command, cwd, by, notPosix: isOnWindows(cwd), status: "running" });
      return { tool: "shell", commits: mayCommit(command), kills: killedBy(command) };
    }
    if (tool === "AskUser" && questions) {
      emit({ kind: "reply", ...stamp, text: questionsIn(questions), form: "question", bySubagent: subagent });
      return { tool: "question" };
    }
    if (tool === "ExitSpecMode" && plan) {
      emit({ kind: "reply", ...stamp, text: plan.trim(), form: "plan", bySubagent: subagent });
      return { tool: "plan", time: stamp.time };
    }
    const changes = requestedChanges(tool, input, wantsDetails);
    return changes.length > 0 ? { tool: "edit", changes } : undefined;
  }

  /** An interruption gives a result that `isProvisional`. If the call was still to be allowed, a refusal follows. */
  finished({ tool_use_id, content, is_error }: JsonObject, { time, key }: Stamp, isProvisional: boolean): void {
    const call = asText(tool_use_id) ?? "";
    if (!this.awaits(call) || content === NO_RESULT_YET) return;
    const pending = this.state.pending[call];
    if (!isProvisional || !is_error) delete this.state.pending[call];
    const result = textsIn(content).join("\n");
    // Early releases mark an error only by its first word.
    const isError = is_error === undefined ? result.startsWith("Error: ") : is_error === true;
    const stamp = { time, key: `${key} ${call}` };
    if (pending.tool === "shell") return this.#commandEnded(call, pending, result, isError);
    if (isError) return;
    if (pending.tool === "edit") return this.#edited(pending.changes, result, stamp);
    if (pending.tool === "question") return this.#said(answersIn(result), "answer", stamp);
    const { approved, userComment } = parseObject(result) ?? {};
    if (approved !== false) this.reading.facts.approvedPlan = pending.time;
    this.#said(asText(userComment), "correction", stamp);
  }

  #commandEnded(call: string, { commits, kills }: Pending & { tool: "shell" }, result: string, isError: boolean): void {
    const { reading: { emit }, state: { jobs } } = this;
    const { pid, ...outcome } = shellReport(result, isError);
    emit({ kind: "outcome", call, ...outcome, commits: commits ? commitsIn(result) : undefined });
    if (pid) jobs[pid] = call;
    for (const killed of outcome.status === "completed" ? kills : []) {
      if (jobs[killed]) emit({ kind: "outcome", call: jobs[killed], status: "killed" });
      delete jobs[killed];
    }
  }

  #edited(requested: FileChange[], result: string, { time, key }: Stamp): void {
    const { reading: { emit, wantsDetails }, state: { cwd = "/" } } = this;
    for (const { file, diff } of madeChanges(requested, result, wantsDetails)) {
      emit({ kind: "edit", time, key: key + file, path: absolute(file, cwd), diff });
    }
  }

  #said(text: string | undefined, form: "answer" | "correction", stamp: Stamp): void {
    if (text && !this.reading.facts.subagent) this.reading.emit({ kind: "prompt", ...stamp, text, form });
  }
}

/** The texts of a message or a result, whose content is one text or a list of blocks. */
export function textsIn(content: unknown): string[] {
  if (typeof content === "string") return [content];
  return asArray(content).map(asObject).flatMap(({ type, text }) => type === "text" ? asText(text) ?? [] : []);
}

/** A questionnaire marks each line, as in `1. [question] Which port?`, `[topic] Port` and `[option] 80`. */
function questionsIn(questionnaire: string): string {
  return questionnaire.replace(/^ *\[topic\].*\n?/gm, "").replace(/^ *(?:\d+\. *)?\[question\] */gm, "")
    .replace(/^ *\[option\] */gm, "- ").trim();
}

function answersIn(result: string): string {
  return result.split(/^\d+\. \[question\] /m).flatMap((each) => /^\[answer\] ([^]*)/m.exec(each)?.[1].trim() ?? [])
    .join("\n");
}
