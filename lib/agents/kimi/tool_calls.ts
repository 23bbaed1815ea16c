import { asArray, asObject, asText, type JsonObject, parseObject } from "../../core/json.ts";
import { absolute, portable } from "../../core/paths.ts";
import { type Actor, mayCommit, type PlacedStamp } from "../events.ts";
import { diffOf } from "../shared/diff.ts";
import { dialogText } from "../shared/tool_texts.ts";
import type { Reading } from "../source.ts";
import { Commands, type Run } from "./commands.ts";
import { tagText } from "./shell.ts";
import { textIn } from "./typed_text.ts";

/** A call that awaits its result. */
type Pending =
  | { tool: "shell"; run: Run }
  | { tool: "edit"; path: string; diff?: string }
  | { tool: "question" }
  | { tool: "plan"; time: number };

export interface ToolState {
  pending: [call: string, pending: Pending][];
  jobs: Record<string, Run>;
  cwd?: string;
}

/** The tools whose calls give events. */
export const TOOLS: Set<unknown> = new Set(["Bash", "Write", "Edit", "AskUserQuestion", "ExitPlanMode"]);
/** Stands for the id of a command that the user ran with `!`, which has none. */
const USERS_CALL = "!";
const PLAN_FILE = /\/agents\/[^/]+\/plans\/[^/]+\.md$/;

/** Turns tool calls and their results into events. */
export class ToolCalls {
  readonly commands: Commands;
  readonly pending: Map<string, Pending>;

  constructor(private readonly reading: Reading, private readonly state: ToolState) {
    this.commands = new Commands(reading, state.jobs);
    this.pending = new Map(state.pending);
  }

  started({ toolCallId, name, args, display }: JsonObject, stamp: PlacedStamp): void {
    const { emit, facts } = this.reading;
    const [call, input] = [asText(toolCallId) ?? "", asObject(args)];
    if (name === "ExitPlanMode") return this.proposed({ toolCallId, display }, stamp);
    // Kimi reuses ids, so a call that a crash left without a result must not get this call's result.
    this.pending.delete(call);
    if (name === "Bash") {
      const cwd = this.#resolved(asObject(display).cwd ?? input.cwd);
      this.#command(call, { ...input, cwd }, stamp, facts.subagent ? "subagent" : "agent");
    } else if (name === "Write" || name === "Edit") this.#edit(call, input, asObject(display));
    else if (name === "AskUserQuestion") {
      const text = dialogText(input.questions);
      if (text) emit({ kind: "reply", ...stamp, text, form: "question" });
      this.pending.set(call, { tool: "question" });
    }
  }

  /** A plan is in the request for its approval, and again in the call, which Kimi records only after the decision. */
  proposed({ toolCallId, display }: JsonObject, stamp: PlacedStamp): void {
    const [call, text] = [asText(toolCallId) ?? "", asText(asObject(display).plan)?.trim()];
    if (!text || this.pending.get(call)?.tool === "plan") return;
    this.reading.emit({ kind: "reply", ...stamp, text, form: "plan" });
    this.pending.set(call, { tool: "plan", time: stamp.time });
  }

  finished({ toolCallId, result: value }: JsonObject, stamp: PlacedStamp): void {
    const [call, result] = [asText(toolCallId) ?? "", asObject(value)];
    const pending = this.pending.get(call);
    this.pending.delete(call);
    if (pending?.tool === "shell") return this.commands.returned(pending.run, textIn(result.output), result);
    if (!pending || result.isError === true) return;
    if (pending.tool === "edit") this.reading.emit({ kind: "edit", ...stamp, path: pending.path, diff: pending.diff });
    else if (pending.tool === "question") this.answered(parseObject(textIn(result.output)) ?? {}, stamp);
    else if (textIn(result.output).startsWith("Exited plan mode")) this.reading.facts.approvedPlan = pending.time;
  }

  /** Newer releases record an answer as it is given, and again as the call's result. */
  answered({ answers }: JsonObject, stamp: PlacedStamp): void {
    const text = Object.values(asObject(answers)).filter(asText).join("\n");
    if (!text) return;
    this.reading.emit({ kind: "prompt", ...stamp, text, form: "answer" });
    for (const [call, { tool }] of this.pending) if (tool === "question") this.pending.delete(call);
  }

  /** A command went into the background. A quick one may end before its call has returned. */
  taskStarted({ parentToolCallId, taskId }: JsonObject): void {
    const [call, task] = [asText(parentToolCallId) ?? "", asText(taskId) ?? ""];
    const pending = this.pending.get(call);
    if (pending?.tool !== "shell" || !/^bash-\w+$/.test(task)) return;
    this.pending.delete(call);
    this.commands.wentOn(pending.run, task);
  }

  /** One of the two messages that Kimi writes for a command that the user ran with `!`. */
  ranByUser({ phase, isError }: JsonObject, text: string, stamp: PlacedStamp): void {
    if (phase === "input") {
      const command = tagText(text, "bash-input").trim();
      return this.#command(USERS_CALL, { command, cwd: this.state.cwd }, stamp, "user");
    }
    const output = phase === "output" ? [tagText(text, "bash-stdout"), tagText(text, "bash-stderr")] : [text];
    const result = { output: output.filter(Boolean).join("\n"), isError, durationMs: 0 };
    this.finished({ toolCallId: USERS_CALL, result }, stamp);
  }

  #command(id: string, input: JsonObject, stamp: PlacedStamp, by: Actor): void {
    const [command, cwd] = [asText(input.command), asText(input.cwd)];
    if (!command) return;
    const call = by === "user" ? id + stamp.time : id;
    const background = input.run_in_background === true;
    this.reading.emit({ kind: "command", ...stamp, call, command, cwd, by, background, status: "running" });
    const isAwaited = !background && by !== "user";
    this.pending.set(id, { tool: "shell", run: { call, commits: mayCommit(command), isAwaited } });
  }

  /** `changes` is the form in which kimi-cli listed several replacements. */
  #edit(call: string, input: JsonObject, display: JsonObject): void {
    const file = asText(display.path) ?? asText(input.path);
    const path = file && this.#resolved(file);
    if (!path || PLAN_FILE.test(path)) return;
    const hunkOf = ({ old_string, new_string, content }: JsonObject): string =>
      diffOf(asText(old_string) ?? "", asText(new_string ?? content) ?? "");
    const changes = asArray(input.changes ?? [input]).map(asObject);
    const diff = this.reading.wantsDetails ? changes.map(hunkOf).join("\n") : undefined;
    this.pending.set(call, { tool: "edit", path, diff });
  }

  #resolved(value: unknown): string | undefined {
    const [path, { cwd }] = [portable(asText(value) ?? ""), this.state];
    return path && cwd ? absolute(path, cwd) : path || cwd;
  }
}
