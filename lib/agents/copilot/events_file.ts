import { asArray, asInteger, asObject, asText, asTime, type JsonObject } from "../../core/json.ts";
import { absolute, dirname, portable } from "../../core/paths.ts";
import { type CommandResult, commitsIn, exited, mayCommit } from "../events.ts";
import type { Line } from "../shared/line.ts";
import { readRecords, type RecordHandler } from "../shared/records.ts";
import type { Reading } from "../source.ts";
import { WORKSPACE } from "./home.ts";
import { SHELL_TOOLS, shellReport } from "./shell.ts";
import { promptStart, readWorkspace } from "./workspace.ts";

/** Tool calls that await their result. A `check` reads or stops a shell that runs in the background. */
type Pending = { tool: "shell"; commits: boolean } | { tool: "edit"; path: string } | { tool: "check" };

interface State {
  pending: Record<string, Pending>;
  /** Background jobs that have not ended: the call for each shell id. */
  jobs: Record<string, string>;
  cwd?: string;
  firstPrompt?: string;
  lastTime: number;
}

type Stamp = { time: number; key: string };

const IGNORED_HEAD = /^\{"type":"(?:hook\.|system\.message"|assistant\.reasoning"|session\.(?:usage_|binary_asset"))/;
const RECORD_STARTS = ['{"type":"'];

export async function readEvents(reading: Reading): Promise<void> {
  const reader = new EventReader(reading);
  await readRecords(reading, reader);
  if (reading.content) return;
  readWorkspace(`${dirname(reading.entry.path)}/${WORKSPACE}`, reading.facts, reader.state.firstPrompt ?? "");
}

class EventReader implements RecordHandler {
  readonly routine = /"type":"(?:session|hook|system)\./;
  readonly state: State;

  constructor(private readonly reading: Reading) {
    this.state = Object.assign(reading.state, { pending: {}, jobs: {}, lastTime: 0, ...reading.state });
  }

  shortcut(line: Line): boolean {
    return IGNORED_HEAD.test(line.head()) && line.isOneRecord(RECORD_STARTS, true);
  }

  record(record: JsonObject): void {
    const { emit, facts, entry } = this.reading;
    const data = asObject(record.data);
    const time = this.state.lastTime = asTime(record.timestamp) ?? this.state.lastTime;
    const text = asText(data.content)?.trim();
    const stamp = { time, key: `${asText(record.id) ?? `${entry.path} ${text ?? data.toolCallId}`} ${time}` };
    const bySubagent = Boolean(record.agentId ?? data.parentToolCallId);
    switch (record.type) {
      case "session.start":
      case "session.resume":
        facts.began ??= time;
        // Shell ids start anew with each process.
        this.state.jobs = {};
        return this.#moveTo(asObject(data.context));
      case "session.context_changed":
        return bySubagent ? undefined : this.#moveTo(data);
      case "user.message": {
        // Skills, schedules and other agents write in the user's role too, and name themselves as the source.
        const isTyped = !bySubagent && (data.source ?? "user") === "user" && data.isAutopilotContinuation !== true;
        if (!text || !isTyped) return;
        this.state.firstPrompt ??= promptStart(text);
        return emit({ kind: "prompt", ...stamp, text });
      }
      case "assistant.message":
        return text ? emit({ kind: "reply", ...stamp, text, bySubagent }) : undefined;
      case "tool.user_requested":
        return this.#call(data, stamp, "user");
      case "tool.execution_start":
        return this.#call(data, stamp, bySubagent ? "subagent" : "agent");
      case "tool.execution_complete":
        return this.#result(data, stamp);
      case "system.notification": {
        const { type, shellId, exitCode } = asObject(data.kind);
        if (type !== "shell_completed" && type !== "shell_detached_completed") return;
        const code = asInteger(exitCode);
        return this.#endJob(asText(shellId), code === undefined ? { status: "unknown" } : exited(code));
      }
    }
  }

  #moveTo({ cwd, branch }: JsonObject): void {
    const dir = portable(asText(cwd) ?? "");
    if (!dir) return;
    this.reading.facts.dir = this.state.cwd = dir;
    this.reading.facts.branch = asText(branch);
  }

  #call(data: JsonObject, stamp: Stamp, by: "user" | "agent" | "subagent"): void {
    const { pending, cwd } = this.state;
    const call = asText(data.toolCallId);
    const input = asObject(data.arguments);
    const command = asText(input.command);
    const path = asText(input.path);
    if (!call || call in pending) return;
    if (SHELL_TOOLS.has(data.toolName) && command) {
      pending[call] = { tool: "shell", commits: mayCommit(command) };
      const background = input.mode === "async" || input.async === true || input.detach === true;
      this.reading.emit({ kind: "command", ...stamp, call, command, cwd, by, background, status: "running" });
    } else if (/_(?:bash|powershell)$/.test(asText(data.toolName) ?? "")) pending[call] = { tool: "check" };
    else if (path && (data.toolName === "create" || data.toolName === "edit")) pending[call] = { tool: "edit", path };
  }

  #result(data: JsonObject, stamp: Stamp): void {
    const call = asText(data.toolCallId) ?? "";
    const pending = Object.hasOwn(this.state.pending, call) ? this.state.pending[call] : undefined;
    delete this.state.pending[call];
    if (pending?.tool !== "shell" && pending?.tool !== "check") return this.#edits(data, stamp, pending?.path);

    const output = asText(asObject(data.result).content) ?? "";
    const { shell, ...reported } = shellReport(output);
    if (pending.tool === "check") {
      return reported.status === "running" || reported.status === "unknown" ? undefined : this.#endJob(shell, reported);
    }
    const code = asInteger(asObject(data.shellExecution).exitCode);
    const result = code !== undefined ? exited(code) : data.success === false ? failure(data) : reported;
    if (result.status === "running" && shell) this.state.jobs[shell] = call;
    this.reading.emit({ kind: "outcome", call, ...result, commits: pending.commits ? commitsIn(output) : undefined });
  }

  /** Older releases do not list the files that a call changed. */
  #edits({ success, fileEdits }: JsonObject, { time, key }: Stamp, argument: string | undefined): void {
    if (success !== true) return;
    const listed = asArray(fileEdits).flatMap((edit) => asText(asObject(edit).path) ?? []);
    for (const path of listed.length === 0 && argument ? [argument] : listed) {
      this.reading.emit({ kind: "edit", time, key: key + path, path: absolute(path, this.state.cwd ?? "/") });
    }
  }

  #endJob(shell: string | undefined, result: CommandResult): void {
    if (!shell || !Object.hasOwn(this.state.jobs, shell)) return;
    this.reading.emit({ kind: "outcome", call: this.state.jobs[shell], ...result });
    // A later look at the shell may still bring the exit code.
    if (result.status !== "unknown") delete this.state.jobs[shell];
  }
}

function failure({ error }: JsonObject): CommandResult {
  const { code } = asObject(error);
  return { status: code === "denied" || code === "rejected" ? "refused" : "failed" };
}
