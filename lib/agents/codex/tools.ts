import { asObject, asText, type JsonObject, parseObject } from "../../core/json.ts";
import type { Reading } from "../source.ts";
import { outputParts, parseCallOutput } from "./call_output.ts";
import { CommandTracker } from "./commands.ts";
import type { Conversation } from "./conversation.ts";
import { EditTracker } from "./edits.ts";
import { holdsPatch, isOnlyPatch } from "./patches.ts";
import type { Place } from "./place.ts";
import { callsInScript } from "./script_calls.ts";
import { ScriptTracker } from "./scripts.ts";
import { isShellTool, shellCallOf } from "./shell_calls.ts";
import type { Thread } from "./thread.ts";

const PATCH_APPLIED = /Success\. Updated the following files|^Done!$/m;

/**
 * Passes each tool call and its output to the tracker for that kind of tool. Current files also report each command and
 * patch when it ends. But older and migrated files have only the calls, and only a call shows a running command.
 */
export class ToolCalls {
  readonly commands: CommandTracker;
  readonly edits: EditTracker;
  readonly #scripts: ScriptTracker;
  /** For each `write_stdin` that awaits its output, the call that started the process. */
  readonly #polls: [poll: string, call: string][];

  constructor(private readonly reading: Reading, private readonly thread: Thread, private readonly talk: Conversation) {
    this.commands = new CommandTracker(reading, thread);
    this.edits = new EditTracker(reading, thread);
    this.#scripts = new ScriptTracker(reading, this.commands, this.edits);
    this.#polls = (reading.state.polls ??= []) as [string, string][];
  }

  /** False if the output of this call is of no interest. */
  awaits(call: string): boolean {
    return this.commands.awaits(call) || this.edits.awaits(call) || this.#scripts.awaits(call) ||
      this.talk.awaits(call) || this.#polls.some(([poll]) => poll === call);
  }

  call(payload: JsonObject, place: Place): void {
    const call = asText(payload.call_id ?? payload.id) ?? "";
    const name = payload.type === "local_shell_call" ? "local_shell" : asText(payload.name) ?? "";
    const args = parseObject(asText(payload.arguments) ?? "") ?? asObject(payload.action ?? payload.arguments);
    const input = asText(payload.input ?? args.input) ?? "";
    if (name === "exec" || name === "js_repl") {
      const calls = callsInScript(input);
      for (const { tool, input } of calls) this.talk.planned(tool, asObject(input), place);
      this.#scripts.start(call, calls, place);
    } else if (name === "wait") this.#scripts.wait(call, args);
    else if (name === "apply_patch") this.edits.propose(call, input, undefined, place);
    else if (name === "write_stdin" || (name === "unified_exec" && args.session_id)) {
      const polled = this.commands.poll(args);
      if (polled) this.#polls.push([call, polled]);
    } else if (isShellTool(name)) this.#shell(call, args, place);
    else if (name === "request_user_input") this.talk.asked(call, args, place);
    else this.talk.planned(name, args, place);
  }

  output(payload: JsonObject, place: Place, hasOrdinals: boolean): void {
    const call = asText(payload.call_id ?? payload.id) ?? "";
    if (!this.awaits(call)) return;
    const parts = outputParts(payload);
    if (this.#scripts.awaits(call)) return this.#scripts.output(call, parts, place, hasOrdinals);
    if (this.talk.awaits(call)) return this.talk.answered(call, parts.join("\n"), place);
    const output = parseCallOutput(parts.join("\n"));
    if (this.edits.awaits(call)) {
      // The exit code of a longer command says nothing of a patch within it.
      const isWholeCall = !this.commands.awaits(call);
      this.edits.settle(call, (isWholeCall && output.exitCode === 0) || PATCH_APPLIED.test(output.printed), place);
    }
    const nth = this.#polls.findIndex(([poll]) => poll === call);
    this.commands.output(nth < 0 ? call : this.#polls.splice(nth, 1)[0][1], output);
  }

  executed(item: JsonObject, place: Place): void {
    if (item.source === "unified_exec_interaction") return;
    this.commands.executed(item, place, this.#scripts.executed(item));
  }

  /** A `world_state` record lists the processes whose state has changed. */
  processes(sessions: JsonObject): void {
    for (const [process, details] of Object.entries(sessions)) {
      const { status } = asObject(details);
      if (details === null || status === "Exited") this.commands.exited(process);
      else if (status === "Running" && !this.commands.callOf(process)) this.#scripts.running(process);
    }
  }

  turnEnded(): void {
    this.#scripts.turnEnded();
    this.commands.turnEnded();
    this.edits.turnEnded();
    this.#polls.length = 0;
  }

  #shell(call: string, args: JsonObject, place: Place): void {
    const shellCall = shellCallOf(args);
    if (!shellCall) return;
    const { command, workdir } = shellCall;
    // The first releases recorded no directory for the session.
    if (!this.reading.facts.dir && workdir?.startsWith("/")) this.thread.movedTo(workdir);
    if (holdsPatch(command)) this.edits.propose(call, command, workdir, place);
    if (!isOnlyPatch(command)) this.commands.start(call, shellCall, place);
  }
}
