import { asInteger, asObject, asText, type JsonObject, parseObject } from "../../core/json.ts";
import { absolute } from "../../core/paths.ts";
import { type Actor, type CommandResult, commitsIn, exited, mayCommit } from "../events.ts";
import type { Reading } from "../source.ts";
import { changesInPatch, type FileChange, reportedChanges } from "./patches.ts";
import type { Place } from "./place.ts";
import { commandText, parseCallOutput, scriptedCalls, type ShellCall } from "./tool_calls.ts";

interface State {
  /** Tool calls that await their output: the command that it will be about, or the files of a patch. */
  awaited: ({ id: string } & ({ call: string; commits?: boolean } | { files: FileChange[] }))[];
  /** Commands that outlived their call, by process number. Empty where the script did not tell which command. */
  running: Record<string, string>;
  /** The commands of the latest code-mode script that have not ended. */
  scripted: (ShellCall & Place & { call: string })[];
}

const SHELL_TOOLS = new Set(["exec_command", "shell", "shell_command", "container.exec"]);

/**
 * Follows commands and patches through a rollout. Current files report each as an item when it ends. Older and
 * migrated files have only the model's calls and their output, which are also the only sign of a running command.
 */
export class CommandTracker {
  readonly #state: State;

  constructor(private readonly reading: Reading) {
    this.#state = (reading.state.commands ??= { awaited: [], running: {}, scripted: [] }) as State;
  }

  awaits(call: string): boolean {
    return this.#state.awaited.some(({ id }) => id === call);
  }

  call(payload: JsonObject, place: Place): void {
    const { awaited, running } = this.#state;
    const call = asText(payload.call_id) ?? "";
    const name = payload.type === "local_shell_call" ? "shell" : asText(payload.name) ?? "";
    const args = parseObject(asText(payload.arguments) ?? "{}") ?? {};
    const command = commandText(args.cmd ?? args.command ?? asObject(payload.action).command);
    const input = asText(payload.input) ?? asText(args.input) ?? "";
    if (name === "exec") {
      this.#state.scripted = scriptedCalls(input).map((found, nth) => ({ ...found, ...place, call: `${call}#${nth}` }));
    } else if (name === "apply_patch" || command?.startsWith("apply_patch ")) {
      awaited.push({ id: call, files: changesInPatch(command ?? input, this.reading.wantsDetails) });
    } else if (name === "write_stdin") {
      const polled = running[Number(args.session_id)];
      if (polled) awaited.push({ id: call, call: polled });
    } else if (SHELL_TOOLS.has(name) && command) {
      awaited.push({ id: call, call, commits: mayCommit(command) });
      this.#start(call, { command, workdir: asText(args.workdir) }, place, { status: "running" });
    }
  }

  output(payload: JsonObject, place: Place): void {
    const id = asText(payload.call_id) ?? "";
    const awaited = this.#take(id);
    if (!awaited) return;
    const { text, exitCode, process } = parseCallOutput(payload);
    if ("files" in awaited) {
      if (exitCode === 0 || text.startsWith("Success")) this.#edited(id, awaited.files, place);
      return;
    }
    const { call } = awaited;
    let result: CommandResult = { status: /^[^\n]{0,80}rejected/.test(text) ? "refused" : "unknown" };
    if (process) {
      this.#state.running[process] = call;
      result = { status: "running", background: true };
    } else if (exitCode !== undefined) {
      this.#forget(call);
      result = { ...exited(exitCode), commits: awaited.commits ? commitsIn(text) : undefined };
    } else if (call !== id) return;
    this.reading.emit({ kind: "outcome", call, ...result, printed: text, continues: call !== id });
  }

  /** A `world_state` record lists the processes that are still running. */
  processes(sessions: JsonObject): void {
    for (const [process, details] of Object.entries(sessions)) {
      if (asObject(details).status !== "Running" || process in this.#state.running) continue;
      const scripted = this.#state.scripted.shift();
      this.#state.running[process] = scripted?.call ?? "";
      if (scripted) this.#start(scripted.call, scripted, scripted, { status: "running", background: true });
    }
  }

  executed(item: JsonObject, place: Place): void {
    const id = asText(item.id) ?? "";
    const command = commandText(item.command);
    if (!command) return;
    const cwd = localPath(asText(item.cwd));
    const code = asInteger(item.exit_code);
    const result: CommandResult = item.status === "declined"
      ? { status: "refused" }
      : code === undefined
      ? { status: "unknown" }
      : exited(code);
    result.printed = asText(item.aggregated_output);
    if (mayCommit(command)) result.commits = commitsIn(result.printed ?? "");

    const process = Number(item.process_id);
    const outlived: string | undefined = this.#state.running[process];
    const call = outlived || (this.awaits(id) ? id : undefined);
    delete this.#state.running[process];
    if (call) {
      this.#forget(call);
      return this.reading.emit({ kind: "outcome", call, command, cwd, ...result });
    }
    const nth = this.#state.scripted.findIndex((scripted) => scripted.command === command);
    if (nth >= 0) this.#state.scripted.splice(nth, 1);
    const by = item.source === "user_shell" ? "user" : undefined;
    this.#start(id, { command, workdir: cwd }, place, { ...result, background: outlived !== undefined }, by);
  }

  changed(item: JsonObject, place: Place): void {
    const id = asText(item.id) ?? "";
    this.#take(id);
    if (item.status !== "failed" && item.status !== "declined") {
      this.#edited(id, reportedChanges(item.changes, this.reading.wantsDetails), place);
    }
  }

  #take(id: string): State["awaited"][number] | undefined {
    const at = this.#state.awaited.findIndex((each) => each.id === id);
    return at < 0 ? undefined : this.#state.awaited.splice(at, 1)[0];
  }

  #forget(call: string): void {
    const { awaited, running } = this.#state;
    this.#state.awaited = awaited.filter((each) => !("call" in each) || each.call !== call);
    for (const process in running) if (running[process] === call) delete running[process];
  }

  #start(call: string, { command, workdir }: ShellCall, place: Place, result: CommandResult, by?: Actor): void {
    const { time, position } = place;
    const cwd = workdir ? absolute(workdir, place.cwd ?? "/") : place.cwd;
    by ??= this.reading.facts.subagent ? "subagent" : "agent";
    this.reading.emit({ kind: "command", time, position, key: this.#key(call), call, command, cwd, by, ...result });
  }

  #edited(call: string, files: FileChange[], { time, position, cwd }: Place): void {
    for (const { file, diff } of files) {
      const path = absolute(file, cwd ?? "/");
      this.reading.emit({ kind: "edit", time, position, key: this.#key(call) + path, path, diff });
    }
  }

  /** Some model servers number their calls from 1 in every session. */
  #key(call: string): string {
    return call.length >= 20 ? call : `${this.reading.facts.session} ${call}`;
  }
}

function localPath(location: string | undefined): string | undefined {
  if (!location?.startsWith("file://")) return location;
  const path = location.replace(/^file:\/\/[^/]*(?:\/(?=[A-Za-z]:))?/, "");
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}
