import { asArray, asObject, asText, type JsonObject, parseObject } from "../../core/json.ts";
import { absolute, portable } from "../../core/paths.ts";
import { commitsIn, exited, mayCommit, type MessageForm, type PlacedStamp } from "../events.ts";
import { diffOf } from "../shared/diff.ts";
import { dialogText, hunksIn, isOnWindows, openTodos } from "../shared/tool_texts.ts";
import type { Reading } from "../source.ts";
import { savedResult, unpacked } from "./large_results.ts";
import type { Rewinds } from "./rewinds.ts";
import { cwdOf, endedJobs, resultIn, SHELL_TOOLS, type ShellResult, WAS_CUT } from "./shell.ts";

/** `replace` is the earlier name of `edit`. */
const EDIT_TOOLS = ["edit", "replace", "write_file", "notebook_edit"];
const ANSWERS = /^User has provided the following answers:\s*/;
const JOBS_REMEMBERED = 200;

/** What a call's result needs to know of the call. */
type Awaited =
  | { kind: "command"; mayCommit: boolean }
  | { kind: "edit"; path: string; diff?: string }
  | { kind: "plan"; time: number }
  | { kind: "todos"; todos: string[] }
  | { kind: "stop"; task: string }
  | { kind: "question" };

interface Result {
  /** What the model was told. */
  text: string;
  isError: boolean;
  /** The client's own account of the call. Subagents have none. */
  details: JsonObject;
}

export class ToolCalls {
  readonly #awaited: Map<string, Awaited>;
  /** The call of each job that runs, by its task id. */
  readonly #jobs: Map<string, string>;

  constructor(private readonly reading: Reading, private readonly rewinds: Rewinds) {
    this.#awaited = new Map(reading.state.awaited as [string, Awaited][] | undefined);
    this.#jobs = new Map(reading.state.jobs as [string, string][] | undefined);
  }

  get awaitsResult(): boolean {
    return this.#awaited.size > 0;
  }

  save(): void {
    Object.assign(this.reading.state, { awaited: [...this.#awaited], jobs: [...this.#jobs].slice(-JOBS_REMEMBERED) });
  }

  /** A command that still has no result was lost with its client. */
  turnStarted(): void {
    for (const [call, { kind }] of this.#awaited) {
      if (kind === "command") this.reading.emit({ kind: "outcome", call, status: "unknown" });
    }
    this.#awaited.clear();
  }

  call(functionCall: JsonObject, stamp: PlacedStamp, cwd: string | undefined): void {
    const call = asText(functionCall.id ?? functionCall.name) ?? "";
    const { name, args } = unbridged(functionCall);
    const awaited = SHELL_TOOLS.includes(name)
      ? this.#command(call, args, stamp, cwd)
      : this.#other(name, args, stamp, cwd);
    if (awaited) this.#awaited.set(call, awaited);
  }

  #command(call: string, args: JsonObject, stamp: PlacedStamp, dir: string | undefined): Awaited | undefined {
    const command = asText(args.command);
    if (!command) return undefined;
    const by = this.reading.facts.subagent ? "subagent" : "agent";
    const where = { cwd: cwdOf(args, dir), notPosix: isOnWindows(dir) };
    this.reading.emit({ kind: "command", ...stamp, ...where, call, command, by, status: "running" });
    return { kind: "command", mayCommit: mayCommit(command) };
  }

  #other(name: string, args: JsonObject, stamp: PlacedStamp, dir: string | undefined): Awaited | undefined {
    const path = EDIT_TOOLS.includes(name) && asText(args.file_path ?? args.notebook_path);
    if (path) {
      const diff = this.reading.wantsDetails ? diffIn(args) : undefined;
      return { kind: "edit", path: absolute(portable(path), dir ?? "/"), diff };
    }
    if (name === "task_stop") return { kind: "stop", task: String(args.task_id) };
    if (this.reading.facts.subagent) return undefined;
    switch (name) {
      case "ask_user_question":
        this.#say("reply", dialogText(args.questions), "question", stamp);
        return { kind: "question" };
      case "exit_plan_mode":
        this.#say("reply", asText(args.plan)?.trim(), "plan", stamp);
        return { kind: "plan", time: stamp.time };
      case "todo_write":
        return { kind: "todos", todos: openTodos(args.todos) };
    }
  }

  #say(kind: "prompt" | "reply", text: string | undefined, form: MessageForm, stamp: PlacedStamp): void {
    if (text) this.reading.emit({ kind, ...stamp, text, form });
  }

  results({ message, toolCallResult }: JsonObject, stamp: PlacedStamp): void {
    for (const [nth, part] of asArray(asObject(message).parts).entries()) {
      const { id, name, response } = asObject(asObject(part).functionResponse);
      const call = asText(id ?? name) ?? "";
      const awaited = this.#awaited.get(call);
      if (!awaited) continue;
      this.#awaited.delete(call);
      const { output, error } = asObject(response);
      const result = {
        text: asText(error ?? output) ?? "",
        isError: error !== undefined,
        details: asObject(toolCallResult),
      };
      const own = { ...stamp, key: `${stamp.key} ${nth}` };
      if (awaited.kind === "command") this.#commandEnded(call, awaited.mayCommit, result, own);
      else if (!result.isError) this.#succeeded(awaited, result, own);
    }
  }

  #succeeded(awaited: Awaited, { text, details }: Result, stamp: PlacedStamp): void {
    switch (awaited.kind) {
      case "edit":
        return this.#edited(awaited.path, details, stamp, awaited.diff);
      case "question":
        return this.#say("prompt", answersIn(details.resultDisplay, text), "answer", stamp);
      case "plan":
        if (text.startsWith("User approved") || text.startsWith("User has approved")) {
          this.rewinds.changeAgenda({ approvedPlan: awaited.time }, stamp.position);
        }
        return;
      case "todos":
        return this.rewinds.changeAgenda({ todos: awaited.todos }, stamp.position);
      case "stop": {
        const call = this.#jobs.get(awaited.task);
        if (call) this.reading.emit({ kind: "outcome", call, status: "killed" });
      }
    }
  }

  #edited(path: string, { resultDisplay }: JsonObject, stamp: PlacedStamp, asked?: string): void {
    const diff = this.reading.wantsDetails ? hunksIn(asObject(unpacked(resultDisplay)).fileDiff) ?? asked : undefined;
    this.reading.emit({ kind: "edit", ...stamp, path, diff });
  }

  #commandEnded(call: string, isGit: boolean, result: Result, stamp: PlacedStamp): void {
    const { text, details } = result;
    const { emit, wantsDetails, home } = this.reading;
    const { task, ...ending } = resultIn(text) ?? unreported(result);
    if (wantsDetails && text.startsWith(WAS_CUT)) {
      const saved = resultIn(savedResult(text, home) ?? "")?.printed;
      ending.printed = saved ?? asText(asObject(unpacked(details.resultDisplay)).output) ?? ending.printed;
    }
    if (task) this.#jobs.set(task, call);
    emit({ kind: "outcome", call, ...ending, commits: isGit ? commitsIn(ending.printed ?? "") : undefined });
    // Qwen Code carries out a simple `sed -i` itself, as an edit.
    const path = /^sed edit applied to (.+)\.(?:\n|$)/.exec(text)?.[1];
    if (path) this.#edited(portable(path), details, stamp);
  }

  notified(text: string): void {
    for (const [task, ending] of endedJobs(text)) {
      const call = this.#jobs.get(task);
      if (call) this.reading.emit({ kind: "outcome", call, ...ending });
      this.#jobs.delete(task);
    }
  }
}

/** A tool that is not in the model's list is called through `tool_call`. */
function unbridged({ name, args }: JsonObject): { name: string; args: JsonObject } {
  if (name !== "tool_call") return { name: String(name), args: asObject(args) };
  const { name: inner, arguments: given } = asObject(args);
  return { name: String(inner), args: typeof given === "string" ? parseObject(given) ?? {} : asObject(given) };
}

function diffIn({ old_string, new_string, content }: JsonObject): string | undefined {
  const after = new_string ?? content;
  return typeof after === "string" ? diffOf(asText(old_string) ?? "", after) : undefined;
}

/** Older releases have the answers only in the model's text, as `**HEADER**: ANSWER`. */
function answersIn(display: unknown, text: string): string {
  const answers = asArray(asObject(display).answers).flatMap((each) => asText(asObject(each).answer) ?? []);
  if (answers.length > 0 || !ANSWERS.test(text)) return answers.join("\n");
  return text.replace(ANSWERS, "").split("\n\n", 1)[0].replace(/^\*\*.*?\*\*: /gm, "");
}

/** A command that ran is reported even when it fails, so most other errors mean that it was denied or malformed. */
function unreported({ text, isError, details }: Result): ShellResult {
  if (!isError) return text.startsWith("sed edit ") ? exited(0) : { status: "unknown", printed: text };
  if (details.errorType === "shell_execute_error") return { status: "failed", printed: text };
  const wasRunning = details.executionStatus === "cancelled" || text.includes("User cancelled tool execution");
  return { status: wasRunning ? "killed" : "refused" };
}
