import { asArray, asObject, asText, type JsonObject, parseObject } from "../../core/json.ts";
import { absolute, basename } from "../../core/paths.ts";
import type { Spool, Spooled } from "../../core/spool.ts";
import { type CommandResult, commitsIn, mayCommit, type PlacedStamp } from "../events.ts";
import { diffOf } from "../shared/diff.ts";
import { dialogText, hunksIn, isOnWindows, openTodos } from "../shared/tool_texts.ts";
import type { Reading } from "../source.ts";
import { cwdOf, endedInList, killedBy, resultOf, SHELL_TOOL, type ShellResult, unwrapped } from "./shell.ts";
import { textsOf } from "./text.ts";

export type Stamp = PlacedStamp & { undone?: boolean };

/** As much of a recorded call as is needed. File reads and the screen's renderings are most of a transcript. */
export interface ToolCall {
  id: string;
  name: unknown;
  status: unknown;
  args: JsonObject;
  output: Spooled;
  error: string;
  /** For an edit: the file as the client resolved it, the change, and the whole text if it is a plan. */
  path?: string;
  diff?: Spooled;
  plan?: string;
}

/** A call with its output back from the spool. */
type WholeCall = ToolCall & { output: string };

const EDIT_TOOLS = new Set<unknown>(["write_file", "replace"]);
const OUTPUT_MATTERS = new Set<unknown>([
  SHELL_TOOL,
  "ask_user",
  "exit_plan_mode",
  "list_background_processes",
  "read_background_output",
]);
const AWAITING_APPROVAL = new Set<unknown>(["validating", "awaiting_approval"]);
const PLAN_FILE = /[\\/]plans[\\/].*\.md$/;

export function toolCallOf(recorded: unknown, spool: Spool, wantsDiff: boolean | undefined): ToolCall {
  const { id, name, status, args, result, resultDisplay } = asObject(recorded);
  const [response] = asArray([result].flat()).map((part) => asObject(asObject(part).functionResponse).response);
  const { output, error } = asObject(response);
  const call = {
    id: asText(id) ?? "",
    name,
    status,
    args: asObject(args),
    output: OUTPUT_MATTERS.has(name) ? spool.put(textsOf(output).join("")) : "",
    error: asText(error) ?? "",
  };
  if (!EDIT_TOOLS.has(name)) return call;
  const { file_path, content, old_string, new_string } = call.args;
  const { filePath, fileDiff, newContent } = asObject(resultDisplay);
  const path = asText(filePath) ?? asText(file_path);
  const requested = (): string => diffOf(asText(old_string) ?? "", asText(new_string ?? content) ?? "");
  return {
    ...call,
    args: { file_path },
    path,
    diff: wantsDiff ? spool.put(hunksIn(fileDiff) ?? requested()) : undefined,
    plan: PLAN_FILE.test(path ?? "") ? asText(newContent ?? content) : undefined,
  };
}

/** Turns one transcript's tool calls into events, in order. */
export class ToolCalls {
  /** The text of each plan by its file's name, which is all that the call to present it gives. */
  readonly #plans = new Map<string, string>();
  /** The job of each process id. */
  readonly #jobs = new Map<string, { call: string; result: CommandResult }>();

  constructor(private readonly reading: Reading, private readonly spool: Spool) {}

  add(held: ToolCall, stamp: Stamp): void {
    const { facts, emit } = this.reading;
    const call = { ...held, output: this.spool.text(held.output), diff: held.diff && this.spool.text(held.diff) };
    if (call.name === SHELL_TOOL) return this.#command(call, stamp);
    if (call.name === "ask_user") return this.#question(call, stamp);
    if (call.name === "exit_plan_mode") return this.#plan(call, stamp);
    if (call.status !== "success") return;
    if (call.path) {
      if (call.plan) this.#plans.set(fileName(call.path), call.plan);
      emit({ kind: "edit", ...stamp, path: absolute(call.path, facts.dir ?? "/"), diff: call.diff });
    } else if (call.name === "write_todos" && !stamp.undone) facts.todos = openTodos(call.args.todos);
    else if (call.name === "list_background_processes") {
      for (const [pid, result] of endedInList(unwrapped(call.output))) this.#endJob(pid, result);
    } else if (call.name === "read_background_output") {
      const job = this.#jobs.get(String(call.args.pid));
      const printed = /^(?:Full Log Output|Showing last .*):\n([^]*)/.exec(unwrapped(call.output))?.[1];
      if (job && printed) emit({ kind: "outcome", call: job.call, ...job.result, printed });
    }
  }

  #command(call: WholeCall, stamp: Stamp): void {
    const { facts, emit } = this.reading;
    const command = asText(call.args.command);
    if (!command) return;
    const { pids = [], ...result } = endingOf(call, command);
    emit({
      kind: "command",
      ...stamp,
      call: call.id,
      command,
      cwd: cwdOf(call.args, facts.dir),
      by: facts.subagent ? "subagent" : "agent",
      notPosix: isOnWindows(facts.dir),
      background: call.args.is_background === true,
      commits: mayCommit(command) ? commitsIn(result.printed ?? "") : undefined,
      ...result,
    });
    if (result.exitCode === 0) { for (const pid of killedBy(command)) this.#endJob(pid, { status: "killed" }); }
    const job = { call: call.id, result: { status: result.status } };
    for (const pid of pids) this.#jobs.set(pid, job);
  }

  #endJob(pid: string, result: CommandResult): void {
    const job = this.#jobs.get(pid);
    if (job?.result.status !== "running") return;
    job.result = result;
    this.reading.emit({ kind: "outcome", call: job.call, ...result });
  }

  #question({ args, output }: WholeCall, stamp: Stamp): void {
    const { emit } = this.reading;
    const question = dialogText(args.questions);
    if (question) emit({ kind: "reply", ...stamp, text: question, form: "question" });
    const answers = Object.values(asObject(parseObject(unwrapped(output))?.answers));
    const text = answers.flatMap((answer) => asText(answer) ?? []).join("\n").trim();
    if (text) emit({ kind: "prompt", ...stamp, key: `${stamp.key} answer`, text, form: "answer" });
  }

  #plan({ args, output }: WholeCall, stamp: Stamp): void {
    const { facts, emit } = this.reading;
    const plan = this.#plans.get(fileName(asText(args.plan_filename ?? args.plan_path) ?? ""))?.trim();
    if (plan) emit({ kind: "reply", ...stamp, text: plan, form: "plan" });
    if (plan && output.startsWith("Plan approved") && !stamp.undone) facts.approvedPlan = stamp.time;
    const text = /^Plan rejected\. User feedback: ([^]+)\n\nThe plan is stored at: /.exec(output)?.[1];
    if (text) emit({ kind: "prompt", ...stamp, key: `${stamp.key} answer`, text, form: "correction" });
  }
}

function fileName(path: string): string {
  return basename(path.replaceAll("\\", "/") || "-");
}

function endingOf({ status, output, error }: WholeCall, command: string): ShellResult {
  if (output) return resultOf(command, output);
  if (status === "cancelled") return { status: /denied|did not allow|queued/i.test(error) ? "refused" : "killed" };
  // A command that ran has output even when it fails. An error means that it was denied or malformed.
  if (status === "error" || AWAITING_APPROVAL.has(status)) return { status: "refused" };
  return { status: status === "success" ? "unknown" : "running" };
}
