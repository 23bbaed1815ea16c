import { asText, type JsonObject } from "../../core/json.ts";
import { fingerprint } from "../../core/text.ts";
import { type Actor, type CommandResult, commitsIn, exited, mayCommit } from "../events.ts";
import type { Reading } from "../source.ts";
import { type CallOutput, reportedResult, structuredOutput } from "./call_output.ts";
import type { Place } from "./place.ts";
import { commandOf, pathFrom, type ShellCall } from "./shell_calls.ts";
import type { Thread } from "./thread.ts";

/** A command that has started, and whose exit code is not known yet. */
interface OpenCommand {
  call: string;
  mayCommit?: boolean;
  asksApproval?: boolean;
  /** The number of its process, once it has outlived its call. */
  process?: string;
  /** The length and fingerprint of the first output that the model was shown. */
  opening?: [length: number, fingerprint: number];
  /** What the agent has done about the process since: started other commands, waited for it, or interrupted it. */
  agent?: "went on" | "waited" | "stopped";
  /** Its turn ended before it did. */
  isLeft?: boolean;
}

interface State {
  open: OpenCommand[];
  /** The latest calls that have ended, since some releases report an end twice. */
  ended: { call: string; process?: string; exitCode?: number }[];
  userCommands: number;
  /** The user's last command had a record of its own, so the message that repeats it must be skipped. */
  awaitsEcho?: boolean;
}

/** Codex itself keeps no more processes than this. */
const MOST_OPEN = 64;
const MOST_ENDED = 6;
const OPENING_LENGTH = 80;
/** A shell's exit codes for SIGINT, SIGKILL and SIGTERM. */
const SIGNAL_CODES = [130, 137, 143];
const USER_COMMAND = /^<user_shell_command>\s*<command>\n([^]*?)\n<\/command>\s*<result>\n([^]*?)\n?<\/result>/;

/**
 * Follows each command from its start to its end. Codex has no background flag: any command may outlive its call, and
 * is a job only if the agent did not wait for it to finish.
 */
export class CommandTracker {
  readonly #state: State;

  constructor(private readonly reading: Reading, private readonly thread: Thread) {
    this.#state = (reading.state.commands ??= { open: [], ended: [], userCommands: 0 }) as State;
  }

  /** True until the output of the call that started a command has come. */
  awaits(call: string): boolean {
    return this.#state.open.some((open) => open.call === call && !open.process);
  }

  hasProcesses(): boolean {
    return this.#state.open.some(({ process }) => process);
  }

  /** The call that started a process that is still running. */
  callOf(process: unknown): string | undefined {
    return this.#state.open.find((open) => open.process === String(process))?.call;
  }

  start(call: string, shellCall: ShellCall, place: Place): void {
    const { open } = this.#state;
    this.#emit(call, shellCall, place, { status: "running" });
    open.push({ call, mayCommit: mayCommit(shellCall.command), asksApproval: shellCall.asksApproval });
    if (open.length > MOST_OPEN) open.shift();
  }

  /** Notes that the agent waits for a process or types into it. Returns the call that started the process. */
  poll({ session_id, chars }: JsonObject): string | undefined {
    const open = this.#state.open.find(({ process }) => process === String(session_id));
    if (open && open.agent !== "stopped") open.agent = asText(chars)?.includes("\x03") ? "stopped" : "waited";
    return open?.call;
  }

  /** Handles the output that the model got for a command, when starting it or polling it. */
  output(call: string, { printed, exitCode, process, fate }: CallOutput): void {
    const open = this.#state.open.find((each) => each.call === call);
    if (!open) return;
    const continues = open.process !== undefined;
    const commits = open.mayCommit ? commitsIn(printed) : undefined;
    const news = { kind: "outcome", call, printed: printed || undefined, continues, commits } as const;
    const isGone = continues && /^write_stdin failed: Unknown process/i.test(printed);
    if (process) {
      open.process = process;
      const opening = printed.slice(0, OPENING_LENGTH);
      if (opening) open.opening ??= [opening.length, fingerprint(opening)];
      this.reading.emit({ ...news, status: "running", background: true });
    } else if (isGone) this.reading.emit({ kind: "outcome", call, ...this.#end(open, { status: "unknown" }) });
    else if (exitCode !== undefined && !fate) this.reading.emit({ ...news, ...this.#end(open, exited(exitCode)) });
    else if (!continues) {
      // Declining a request for approval aborts the turn, and older files record nothing else of it.
      const status = fate === "aborted" ? (open.asksApproval ? "refused" : "killed") : fate ?? "unknown";
      this.reading.emit({ ...news, ...this.#end(open, { status }) });
    }
  }

  /** Notes that Codex lists a command as running although its call has returned. */
  outlived(call: string, process: string): void {
    if (!this.awaits(call)) this.#state.open.push({ call });
    this.output(call, { printed: "", process });
  }

  /** Notes that Codex lists a process as ended. Its exit code may still follow. */
  exited(process: string): void {
    const call = this.callOf(process);
    if (call) this.reading.emit({ kind: "outcome", call, status: "unknown" });
  }

  /** Handles the record of a command's end. Pass its call as `started` if that has a different id from the record. */
  executed(item: JsonObject, place: Place, started?: string): void {
    const id = asText(item.id ?? item.call_id) ?? "";
    const shellCall = commandOf(item.command);
    const workdir = asText(item.cwd);
    const result = reportedResult(item, shellCall?.command ?? "");
    const isMeant = ({ call, process }: { call: string; process?: string }): boolean =>
      call === (started ?? id) || process === String(item.process_id);
    const open = this.#state.open.find(isMeant);
    const ended = this.#state.ended.find(isMeant);
    const call = open?.call ?? ended?.call ?? started;
    if (!open && ended?.exitCode !== undefined) return;
    if (call) {
      const cwd = workdir && pathFrom(workdir, place.cwd);
      // Older releases report only what the model has not been shown yet.
      const continues = open?.opening &&
        fingerprint(result.printed?.slice(0, open.opening[0]) ?? "") !== open.opening[1];
      const ending = open ? this.#end(open, result) : result;
      return this.reading.emit({ kind: "outcome", call, command: shellCall?.command, cwd, continues, ...ending });
    }
    // This event can come several turns after its call's output, when the call has already dropped out of `ended`.
    if (item.type === "exec_command_end" && id.startsWith("call_") && this.#state.ended.length >= MOST_ENDED) return;
    if (!shellCall) return;
    this.#state.awaitsEcho = item.source === "user_shell";
    // A fork copies the message about a user's command but not this event, so both must get the same key.
    const isKnownByEcho = this.#state.awaitsEcho && item.type === "exec_command_end";
    this.#emit(
      isKnownByEcho ? this.#nextUserCall(place) : id,
      { ...shellCall, workdir },
      place,
      result,
      this.#state.awaitsEcho ? "user" : undefined,
    );
  }

  /** Handles the message that tells the model about a `!command`. In older files it is the command's only trace. */
  echoed(message: string, place: Place): void {
    const [, command, told] = USER_COMMAND.exec(message) ?? [];
    if (!command) return;
    if (this.#state.awaitsEcho) return void (this.#state.awaitsEcho = false);
    const { exitCode, printed = told } = structuredOutput(told) ?? {};
    const result: CommandResult = exitCode === undefined ? { status: "unknown" } : exited(exitCode);
    const commits = mayCommit(command) ? commitsIn(printed) : undefined;
    this.#emit(this.#nextUserCall(place), { command }, place, { ...result, printed, commits }, "user");
  }

  /** Marks the processes that still run as jobs, and ends the calls that never got an output. */
  turnEnded(): void {
    for (const open of [...this.#state.open]) {
      if (open.process) open.isLeft = true;
      else this.reading.emit({ kind: "outcome", call: open.call, ...this.#end(open, { status: "unknown" }) });
    }
  }

  #nextUserCall({ time }: Place): string {
    return `${this.thread.state.turn ?? this.thread.ownerAt(time)}!${++this.#state.userCommands}`;
  }

  #end(open: OpenCommand, result: CommandResult): CommandResult {
    const state = this.#state;
    state.open.splice(state.open.indexOf(open), 1);
    if (state.ended.push({ call: open.call, process: open.process, exitCode: result.exitCode }) > MOST_ENDED) {
      state.ended.shift();
    }
    if (!open.process) return result;
    const wasStopped = open.agent === "stopped" || SIGNAL_CODES.includes(result.exitCode ?? 0);
    const status = wasStopped ? "killed" : result.status;
    return { ...result, status, background: open.isLeft || status === "killed" || open.agent === "went on" };
  }

  #emit(call: string, { command, workdir, shell }: ShellCall, place: Place, result: CommandResult, by?: Actor): void {
    for (const open of this.#state.open) if (open.process) open.agent ??= "went on";
    this.reading.emit({
      kind: "command",
      time: place.time,
      position: place.position,
      key: this.thread.keyOf(call),
      call,
      command,
      cwd: workdir ? pathFrom(workdir, place.cwd) : place.cwd,
      by: by ?? (this.reading.facts.subagent ? "subagent" : "agent"),
      notPosix: this.thread.notPosix(shell),
      ...result,
    });
  }
}
