// The events in one call of a tool. Version 2 renamed some tools and fields, and upgraded sessions keep the old names.
import { asArray, asInteger, asObject, asText, type JsonObject } from "../../core/json.ts";
import { absolute, portable } from "../../core/paths.ts";
import { type Actor, type CommandResult, commitsIn, mayCommit, type MessageForm } from "../events.ts";
import { dialogText, isOnWindows, openTodos } from "../shared/tool_texts.ts";
import type { Reading } from "../source.ts";
import { changesOf } from "./edits.ts";
import { noticeResult, toolResult, userShellResult } from "./shell.ts";

/** What the events of one message have in common. */
export interface Context {
  time: number;
  undone: boolean;
  cwd: string;
  by: Actor;
}

const PLAN_FILE = /(?:^|\/)\.?opencode\/plans?\/[^/]+\.md$/;
const FEEDBACK = /^(?:Error: )?The user rejected permission .*? with the following feedback: (.+)/s;
/** Version 2 puts its own reasons for a refusal where it puts the user's. */
const CLIENTS_REASON = /^(?:Permission denied: |This non-interactive run )/;

/** Reads the tool calls of one session and its subagents, in order. */
export class ToolReader {
  /** Each background command, by the id of its shell. */
  readonly #jobs = new Map<unknown, { call: string; command: string }>();
  /** The plan file as it is now, and as it was when it was last given as a reply. */
  readonly #plan = { text: "", given: "", time: 0 };

  constructor(private readonly reading: Reading) {}

  call(part: JsonObject, message: Context): void {
    const [name, call, state] = [String(part.name), asText(part.id) ?? "", asObject(part.state)];
    const context = { ...message, time: asInteger(asObject(part.time).created) ?? message.time };
    const ended = { ...context, time: asInteger(asObject(part.time).completed) ?? context.time };
    const [input, metadata] = [asObject(state.input), asObject(state.metadata)];
    const command = asText(input.command);
    if ((name === "bash" || name === "shell") && command) {
      const result = toolResult(state);
      if (result.background) this.#jobs.set(metadata.shellID, { call, command });
      this.#command(call, command, result, { ...context, cwd: absolute(asText(input.workdir) ?? ".", context.cwd) });
    } else if (name === "question") {
      this.#say("question", dialogText(input.questions), context);
      this.#say("answer", asArray(metadata.answers).map((chosen) => asArray(chosen).join(", ")).join("\n"), ended);
    } else if (name === "plan_exit") {
      this.#givePlan(context);
      if (state.status === "completed" && !context.undone) {
        this.reading.facts.approvedPlan = this.#plan.time || undefined;
      }
    } else if (state.status === "completed") {
      if (name === "todowrite" && context.by === "agent" && !context.undone) {
        this.reading.facts.todos = openTodos(input.todos);
      }
      this.#edits(name, call, state, context);
    }
    this.#say("correction", feedbackIn(asObject(state.error)) ?? "", ended);
  }

  /** A command that the user ran with `!` in version 2. */
  userShell(message: JsonObject, context: Context): void {
    const command = asText(message.command);
    if (command) {
      this.#command(asText(message.shellID) ?? "", command, userShellResult(message), { ...context, by: "user" });
    }
  }

  /** A message of the client's own, which may tell that a background command has ended. */
  notice(message: JsonObject): void {
    const job = this.#jobs.get(asObject(message.metadata).shellID);
    if (job) this.reading.emit({ kind: "outcome", call: job.call, ...withCommits(job.command, noticeResult(message)) });
  }

  #command(call: string, command: string, result: CommandResult, context: Context): void {
    // The shell is not recorded. On Windows, opencode prefers PowerShell.
    const notPosix = isOnWindows(this.reading.facts.dir);
    const key = `opencode ${context.time} ${call}`;
    this.reading.emit({ kind: "command", key, call, command, notPosix, ...context, ...withCommits(command, result) });
  }

  #edits(tool: string, call: string, state: JsonObject, context: Context): void {
    const { time, undone, cwd } = context;
    for (const change of changesOf(tool, state)) {
      const path = absolute(change.path, cwd);
      const diff = this.reading.wantsDetails ? change.diff() : undefined;
      this.reading.emit({ kind: "edit", time, undone, key: `opencode ${time} ${call}${change.path}`, path, diff });
      if (!PLAN_FILE.test(portable(path))) continue;
      const { content, oldString, newString } = asObject(state.input);
      this.#plan.text = asText(content) ?? this.#plan.text.replace(String(oldString), () => String(newString));
      if (content) this.#givePlan(context);
    }
  }

  #givePlan(context: Context): void {
    if (this.#plan.text === this.#plan.given) return;
    Object.assign(this.#plan, { given: this.#plan.text, time: context.time });
    this.#say("plan", this.#plan.text, context);
  }

  #say(form: MessageForm, words: string, { time, undone, by }: Context): void {
    const text = words.trim();
    if (!text) return;
    const message = { time, undone, key: `opencode ${time} ${form} ${text}`, text, form };
    if (form === "answer" || form === "correction") this.reading.emit({ kind: "prompt", ...message });
    else this.reading.emit({ kind: "reply", ...message, bySubagent: by === "subagent" });
  }
}

function withCommits(command: string, result: CommandResult): CommandResult {
  return mayCommit(command) ? { ...result, commits: commitsIn(result.printed ?? "") } : result;
}

/** What the user typed when refusing the call. */
function feedbackIn({ type, message }: JsonObject): string | undefined {
  const reason = asText(message) ?? "";
  return type === "permission.rejected" && !CLIENTS_REASON.test(reason) ? reason : FEEDBACK.exec(reason)?.[1];
}
