import { asObject, asText, type JsonObject } from "../../core/json.ts";
import { absolute } from "../../core/paths.ts";
import { fingerprint } from "../../core/text.ts";
import { type Actor, mayCommit, type Stamp } from "../events.ts";
import type { FileChange } from "../shared/patch.ts";
import { isOnWindows, uncheckedItems } from "../shared/tool_texts.ts";
import type { Reading } from "../source.ts";
import { Commands, type Job, resultText } from "./commands.ts";
import { answerIn, askedText, correctionIn, fieldsOf } from "./dialogs.ts";
import { madeChanges, requestedChanges } from "./edits.ts";
import { SHELL_TOOLS } from "./shell.ts";

/** A call that awaits its result. A `check` reads, feeds or stops a shell. */
type Pending =
  | { tool: "shell"; commits: boolean; shell?: string; background: boolean }
  | { tool: "check"; shell?: string }
  | { tool: "edit"; changes: FileChange[] }
  | { tool: "question"; hasOneField: boolean }
  | { tool: "plan" };

export interface ToolState {
  pending: Record<string, Pending>;
  jobs: Record<string, Job>;
  cwd?: string;
  /** When the latest plan was given, and the fingerprint of the latest one that was given in full. */
  planTime?: number;
  planPrint?: number;
}

const PLAN_FILE = /session-state[\\/][^\\/]+[\\/]plan\.md$/;

/** Turns tool calls and their results into events. */
export class ToolCalls {
  readonly commands: Commands;
  /** The agent has used the to-do list in the session's database during this pass. */
  touchedTodos: boolean = false;

  constructor(private readonly reading: Reading, private readonly state: ToolState) {
    this.commands = new Commands(state.jobs, (event) => reading.emit(event));
  }

  started(data: JsonObject, stamp: Stamp, by: Actor): void {
    const call = asText(data.toolCallId);
    if (!call || call in this.state.pending) return;
    const pending = this.#start(call, data, stamp, by);
    if (pending) this.state.pending[call] = pending;
  }

  #start(call: string, data: JsonObject, stamp: Stamp, by: Actor): Pending | undefined {
    const { emit, facts, wantsDetails } = this.reading;
    const tool = asText(data.toolName) ?? "";
    const input = asObject(data.arguments);
    const command = asText(input.command);
    const shell = asText(input.shellId ?? input.sessionId);
    if (SHELL_TOOLS.has(tool) && command) {
      const background = input.mode === "async" || input.async === true || input.detach === true;
      const { cwd } = this.state;
      const notPosix = tool === "powershell" || (tool === "local_shell" && isOnWindows(cwd));
      emit({ kind: "command", ...stamp, call, command, cwd, by, background, notPosix, status: "running" });
      return { tool: "shell", commits: mayCommit(command), shell, background };
    }
    if (/_(?:bash|powershell)$/.test(tool)) return { tool: "check", shell };
    if (tool === "ask_user") {
      const text = askedText(input);
      if (text) emit({ kind: "reply", ...stamp, text, form: "question" });
      return { tool: "question", hasOneField: fieldsOf(input).length === 1 };
    }
    if (tool === "exit_plan_mode") {
      this.#plan(input.summary, stamp);
      return { tool: "plan" };
    }
    if (tool === "update_todo" && by === "agent") facts.todos = uncheckedItems(asText(input.todos) ?? "");
    if (tool === "sql" && /\btodos\b/i.test(asText(input.query) ?? "")) this.touchedTodos = true;
    if (PLAN_FILE.test(asText(input.path) ?? "")) this.#fullPlan(input.file_text, stamp);
    const changes = requestedChanges(data, wantsDetails);
    return changes.length > 0 ? { tool: "edit", changes } : undefined;
  }

  /** The user has dealt with a dialog. Only this record has the whole plan as it then stood. */
  responded({ response }: JsonObject, stamp: Stamp): void {
    this.#fullPlan(asObject(response).planContent, stamp);
  }

  /** A refusal that also ends the turn may leave the call without a result. */
  permissionDecided({ toolCallId, result }: JsonObject): void {
    const call = asText(toolCallId) ?? "";
    const isRefused = /^(?:denied|cancelled)/.test(asText(asObject(result).kind) ?? "");
    if (!isRefused || this.#take(call, "shell") === undefined) return;
    this.reading.emit({ kind: "outcome", call, status: "refused" });
  }

  finished(data: JsonObject, stamp: Stamp): void {
    const { emit, facts, wantsDetails } = this.reading;
    const call = asText(data.toolCallId) ?? "";
    const pending = this.#take(call);
    const result = resultText(data);
    const mayBeRefused = data.success === false || pending?.tool === "plan";
    const correction = mayBeRefused && correctionIn(result);
    if (correction) emit({ kind: "prompt", ...stamp, text: correction, form: "correction" });
    switch (pending?.tool) {
      case "shell":
        if (wasRefused(data)) return emit({ kind: "outcome", call, status: "refused" });
        return this.commands.returned({ call, commits: pending.commits }, data, pending);
      case "check":
        return this.commands.checked(pending.shell, data);
      case "question": {
        const text = answerIn(data, pending.hasOneField);
        return text ? emit({ kind: "prompt", ...stamp, text, form: "answer" }) : undefined;
      }
      case "plan":
        if (result.startsWith("Plan approved")) facts.approvedPlan = this.state.planTime;
        return;
    }
    if (data.success !== true) return;
    for (const { file, diff } of madeChanges(data, pending?.changes ?? [], wantsDetails)) {
      emit({ kind: "edit", ...stamp, key: stamp.key + file, path: absolute(file, this.state.cwd ?? "/"), diff });
    }
  }

  /** Stops waiting for a call, if it is one of this tool. */
  #take(call: string, tool?: Pending["tool"]): Pending | undefined {
    const pending = Object.hasOwn(this.state.pending, call) ? this.state.pending[call] : undefined;
    if (tool && pending?.tool !== tool) return undefined;
    delete this.state.pending[call];
    return pending;
  }

  #fullPlan(content: unknown, stamp: Stamp): void {
    const text = asText(content)?.trim();
    if (!text || fingerprint(text) === this.state.planPrint) return;
    this.state.planPrint = fingerprint(text);
    this.#plan(text, stamp);
  }

  #plan(content: unknown, stamp: Stamp): void {
    const text = asText(content)?.trim();
    if (!text) return;
    this.state.planTime = stamp.time;
    this.reading.emit({ kind: "reply", ...stamp, text, form: "plan" });
  }
}

function wasRefused(data: JsonObject): boolean {
  const { code } = asObject(data.error);
  const saysSo = /^(?:The user rejected this tool call|Permission denied and could not request)/.test(resultText(data));
  return data.success === false && (code === "denied" || code === "rejected" || saysSo);
}
