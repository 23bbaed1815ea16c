// Pairs each call of a tool with its result, and passes both to the part that knows that kind of tool.
import { asObject, asText, type JsonObject } from "../../core/json.ts";
import { absolute } from "../../core/paths.ts";
import { fingerprint } from "../../core/text.ts";
import { dialogText } from "../shared/tool_texts.ts";
import type { Audience } from "./audience.ts";
import type { Commands, ShellCall } from "./commands.ts";
import { type Context, cwdOf } from "./context.ts";
import { answersIn, refusalReason } from "./dialogs.ts";
import { appliedDiff, requestedDiff } from "./edits.ts";
import { resultText } from "./shell_result.ts";
import { Todos } from "./todos.ts";
import { kindOfTool } from "./tools.ts";

/** A call that awaits its result. A plan's `text` is a fingerprint. */
export type Pending =
  | { kind: "shell" } & ShellCall
  | { kind: "edit"; path: string; input?: JsonObject }
  | { kind: "stop" | "poll"; task: string }
  | { kind: "plan"; text?: number; time?: number }
  | { kind: "question" }
  | { kind: "todo"; subject: string };

interface State {
  pending: [call: string, Pending][];
}

export class ToolCalls {
  readonly pending: Map<string, Pending>;
  readonly #state: State;
  readonly #todos: Todos;

  constructor(
    private readonly context: Context,
    private readonly commands: Commands,
    private readonly audience: Audience,
  ) {
    this.#state = context.memory<State>("tools", { pending: [] });
    this.pending = new Map(this.#state.pending);
    this.#todos = new Todos(context);
  }

  /** Saves the pending calls for the next pass over the file. */
  save(): void {
    this.#state.pending = [...this.pending];
  }

  call(record: JsonObject, block: JsonObject): void {
    const call = asText(block.id);
    if (!call || this.pending.has(call)) return;
    const pending = this.#start(record, call, asText(block.name) ?? "", asObject(block.input));
    if (pending) this.pending.set(call, pending);
  }

  #start(record: JsonObject, call: string, tool: string, input: JsonObject): Pending | undefined {
    const { context } = this;
    const kind = kindOfTool(tool);
    switch (kind) {
      case "shell": {
        const command = asText(input.command);
        return command ? { kind, ...this.commands.start(record, call, tool, command, input) } : undefined;
      }
      case "edit": {
        const path = asText(input.file_path) ?? asText(input.notebook_path);
        const request = context.reading.wantsDetails ? input : undefined;
        return path ? { kind, path: absolute(path, cwdOf(record) ?? "/"), input: request } : undefined;
      }
      case "stop":
      case "poll":
        return { kind, task: asText(input.task_id ?? input.shell_id ?? input.bash_id) ?? "" };
      case "plan":
        return { kind, ...this.#propose(record, call, input.plan) };
      case "question": {
        const text = dialogText(input.questions);
        if (text) context.say(record, call, { kind: "reply", text, form: "question" });
        return { kind };
      }
      case "todo": {
        const subject = context.isSubagent(record) ? undefined : this.#todos.call(tool, input);
        return subject ? { kind, subject } : undefined;
      }
    }
  }

  result(record: JsonObject, block: JsonObject): void {
    const call = asText(block.tool_use_id) ?? "";
    const pending = this.pending.get(call);
    const isError = block.is_error === true;
    if (!pending && !isError) return;
    this.pending.delete(call);
    const text = resultText(block.content);
    if (pending?.kind === "shell") this.commands.result(record, call, pending, text, isError);
    if (isError) this.typed(record, call, refusalReason(record, text), "correction");
    else if (pending) this.#succeeded(record, call, pending, text);
  }

  #succeeded(record: JsonObject, call: string, pending: Pending, text: string): void {
    const { reading } = this.context;
    const details = asObject(record.toolUseResult);
    switch (pending.kind) {
      case "edit": {
        const { time, key, position } = this.context.observe(record);
        const diff = pending.input && (appliedDiff(details) ?? requestedDiff(pending.input));
        return reading.emit({ kind: "edit", time, key: key + call, position, path: pending.path, diff });
      }
      case "stop":
        return this.commands.stopped(pending.task);
      case "poll":
        return this.commands.polled(pending.task, text);
      case "question":
        return this.typed(record, call, answersIn(details, text), "answer");
      case "todo":
        return this.#todos.created(pending.subject, text);
      case "plan": {
        // The user may have edited the plan, and some releases have it only in the result.
        const approved = asText(details.plan) ?? /\n## Approved Plan[^\n]*\n([^]+)/.exec(text)?.[1];
        const isNew = approved && fingerprint(approved.trim()) !== pending.text;
        const { time } = isNew ? this.#propose(record, call, approved) : pending;
        if (time !== undefined && !this.context.isSubagent(record)) this.approve(time);
      }
    }
  }

  #propose(record: JsonObject, call: string, plan: unknown): { text?: number; time?: number } {
    const text = asText(plan)?.trim();
    if (!text) return {};
    return { text: fingerprint(text), time: this.context.say(record, call, { kind: "reply", text, form: "plan" }) };
  }

  approve(time: number): void {
    this.context.reading.facts.approvedPlan = time;
  }

  /** Emits text that the user typed into a dialog. */
  typed(record: JsonObject, part: string, text: string, form: "answer" | "correction"): void {
    if (!text) return;
    this.context.say(record, part, { kind: "prompt", text, form });
    this.audience.sawPerson();
  }
}
