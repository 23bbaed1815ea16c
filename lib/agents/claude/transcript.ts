import { asArray, asObject, asText, asTime, type JsonObject } from "../../core/json.ts";
import { absolute, portable } from "../../core/paths.ts";
import { type CommandResult, commitsIn, exited, mayCommit } from "../events.ts";
import type { Line } from "../shared/line.ts";
import { readRecords, type RecordHandler } from "../shared/records.ts";
import type { Reading } from "../source.ts";
import { ADDED_BLOCK, classifyUserText, tagText } from "./user_text.ts";

/** Tool calls that await their result. */
type Pending = { tool: "shell"; commits: boolean; background: boolean } | { tool: "edit"; path: string };

interface State {
  pending: [call: string, Pending][];
  /** Background jobs that have not ended: the call for each task id. */
  jobs: Record<string, string>;
  lastTime: number;
}

const SHELL_TOOLS = new Set(["Bash", "PowerShell"]);
const EDIT_TOOLS = new Set(["Edit", "MultiEdit", "Write", "NotebookEdit"]);
const JOB_ENDINGS: Record<string, CommandResult["status"]> = {
  completed: "completed",
  failed: "failed",
  killed: "killed",
  stopped: "killed",
};

const PLAIN_FIELDS = String.raw`(?:"\w+":(?:"[^"\\]*"|null|true|false),)*?`;
const MESSAGE_HEAD = new RegExp(
  String.raw`^\{${PLAIN_FIELDS}"message":\{${PLAIN_FIELDS}"content":\[\{(?:"type":"(?:redacted_)?thinking"|` +
    String.raw`"type":"tool_use","id":"[^"\\]*","name":"([^"\\]*)"|"tool_use_id":"([^"\\]*)","type":"tool_result")`,
);
const IGNORED_HEAD = new RegExp(
  String.raw`^\{(?:"type":"(?:api-request[\w-]*|file-history-snapshot|last-prompt|call-started)"|` +
    String.raw`${PLAIN_FIELDS}(?:"type":"progress"|"attachment":\{"type":"(?!queued_command")\w+"))`,
);
const RECORD_STARTS = ["custom-title", "ai-title", "relocated", "queue-operation"].map((type) => `{"type":"${type}"`)
  .concat('{"parentUuid"');
const ROUTINE =
  /"type":"(?:attachment|system|summary|queue-operation|[\w-]*title|file-history-snapshot)"|"isMeta":true|"<synthetic>"|<(?:command-name|local-command-\w+)>/;
const NO_ERROR = /"is_error":false\}\]\},(?:"\w+":"[^"\\]*",)*"toolUseResult":$/;
const NOT_BACKGROUNDED = /","interrupted":false(?:,"\w+":(?:true|false))*\}/;

export async function readTranscript(reading: Reading): Promise<void> {
  const state: State = Object.assign(reading.state, { pending: [], jobs: {}, lastTime: 0, ...reading.state });
  const pending = new Map(state.pending);
  await readRecords(reading, new TranscriptReader(reading, state, pending));
  state.pending = [...pending];
}

class TranscriptReader implements RecordHandler {
  readonly routine = ROUTINE;
  readonly #state: State;
  readonly #pending: Map<string, Pending>;

  constructor(private readonly reading: Reading, state: State, pending: Map<string, Pending>) {
    this.#state = state;
    this.#pending = pending;
  }

  shortcut(line: Line): boolean {
    const head = line.head();
    const message = MESSAGE_HEAD.exec(head);
    if (!message) return IGNORED_HEAD.test(head) && line.isOneRecord(RECORD_STARTS, true);
    const tool = message[1];
    const call = message[2];
    if (tool && (SHELL_TOOLS.has(tool) || EDIT_TOOLS.has(tool))) return false;
    const pending = call ? this.#pending.get(call) : undefined;
    if (!pending) return line.isOneRecord(RECORD_STARTS, false);

    const succeeded = pending.tool === "shell" && !pending.commits && !pending.background &&
      message[0].includes('"type":"user"') && line.isOneRecord(RECORD_STARTS, false) && isPlainSuccess(line);
    if (succeeded) this.#finish(call, exited(0));
    return succeeded;
  }

  record(record: JsonObject): void {
    const { facts } = this.reading;
    switch (record.type) {
      case "user":
        return this.#user(record, asObject(record.message).content, record);
      case "assistant":
        return this.#assistant(record);
      case "attachment": {
        const queued = asObject(record.attachment);
        if (queued.type === "queued_command" && queued.isMeta !== true) this.#user(record, queued.prompt, queued);
        return;
      }
      case "queue-operation":
        // A job that was killed at exit is reported only here.
        return this.#notification(asText(record.content) ?? "");
      case "custom-title":
        facts.name = asText(record.customTitle);
        return;
      case "ai-title":
        facts.title = asText(record.aiTitle);
        return;
      case "relocated":
        facts.dir = portable(asText(record.relocatedCwd) ?? "") || facts.dir;
    }
  }

  #finish(call: string, result: CommandResult): void {
    this.#pending.delete(call);
    this.reading.emit({ kind: "outcome", call, ...result });
  }

  /** Notes what a record that matters says of the session, and gives its time and identity. */
  #observe(record: JsonObject): { time: number; key: string } {
    const { facts, entry } = this.reading;
    const time = this.#state.lastTime = asTime(record.timestamp) ?? this.#state.lastTime;
    // Older releases put subagents beside their parents, where only the records name the session.
    facts.session ??= asText(record.sessionId);
    facts.began ??= time;
    facts.dir ??= cwdOf(record);
    if (typeof record.gitBranch === "string" && record.isSidechain !== true) {
      facts.branch = record.gitBranch === "HEAD" ? undefined : asText(record.gitBranch);
    }
    const origin = asText(asObject(record.forkedFrom).sessionId ?? record.requestSessionId ?? record.sessionId);
    if (origin && origin !== facts.session && !facts.forkedFrom?.includes(origin)) {
      facts.forkedFrom = [...facts.forkedFrom ?? [], origin];
    }
    return { time, key: `${asText(record.uuid) ?? entry.path} ${time}` };
  }

  #isSubagent(record: JsonObject): boolean {
    return record.isSidechain === true || this.reading.facts.subagent === true;
  }

  #user(record: JsonObject, content: unknown, sender: JsonObject): void {
    const blocks = asArray(content).map(asObject);
    const results = blocks.filter((block) => block.type === "tool_result");
    for (const result of results) this.#toolResult(record, result);
    if (results.length > 0) return;

    const texts = blocks.map((block) => asText(block.text) ?? "").filter((text) => text && !ADDED_BLOCK.test(text));
    const image = blocks.some((block) => block.type === "image") ? "[Image]" : "";
    const origin = asObject(sender.origin).kind;
    const said = classifyUserText(asText(content) ?? (texts.join("\n") || image), origin === "human");
    if (said.kind === "notification") return this.#notification(said.text);
    const { time, key } = this.#observe(record);
    const isGenerated = record.isMeta === true || record.isCompactSummary === true || (origin && origin !== "human");
    if (isGenerated || this.#isSubagent(record)) return;

    const { facts, emit } = this.reading;
    if (said.kind === "shell") {
      const cwd = cwdOf(record);
      emit({ kind: "command", time, key, call: "", command: said.command, cwd, by: "user", status: "unknown" });
    } else if (said.kind === "prompt") {
      const scripted = (asText(record.entrypoint) ?? asText(record.promptSource))?.startsWith("sdk") ?? false;
      facts.headless = scripted && facts.headless !== false;
      emit({ kind: "prompt", time, key, text: said.text });
    }
  }

  #assistant(record: JsonObject): void {
    const message = asObject(record.message);
    if (record.isApiErrorMessage === true || message.model === "<synthetic>") return;
    const blocks = typeof message.content === "string" ? [{ text: message.content }] : asArray(message.content);
    for (const [nth, block] of blocks.map(asObject).entries()) {
      const text = asText(block.text)?.trim();
      if (block.type === "tool_use") this.#toolUse(record, block);
      else if (text) {
        const { time, key } = this.#observe(record);
        this.reading.emit({ kind: "reply", time, key: `${key} ${nth}`, text, bySubagent: this.#isSubagent(record) });
      }
    }
  }

  #toolUse(record: JsonObject, block: JsonObject): void {
    const call = asText(block.id);
    const tool = asText(block.name) ?? "";
    const input = asObject(block.input);
    const command = asText(input.command);
    const path = asText(input.file_path) ?? asText(input.notebook_path);
    const cwd = cwdOf(record);
    if (!call || this.#pending.get(call)) return;
    if (SHELL_TOOLS.has(tool) && command) {
      const { time, key } = this.#observe(record);
      const background = input.run_in_background === true;
      const by = this.#isSubagent(record) ? "subagent" : "agent";
      this.#pending.set(call, { tool: "shell", commits: mayCommit(command), background });
      this.reading.emit({
        kind: "command",
        time,
        key: key + call,
        call,
        command,
        cwd,
        by,
        background,
        status: "running",
      });
    } else if (EDIT_TOOLS.has(tool) && path) {
      this.#pending.set(call, { tool: "edit", path: absolute(path, cwd ?? "/") });
    }
  }

  #toolResult(record: JsonObject, block: JsonObject): void {
    const call = asText(block.tool_use_id) ?? "";
    const pending = this.#pending.get(call);
    if (!pending) return;
    if (pending.tool === "edit") {
      this.#pending.delete(call);
      const { time, key } = this.#observe(record);
      if (block.is_error !== true) this.reading.emit({ kind: "edit", time, key: key + call, path: pending.path });
      return;
    }
    const output = asText(block.content) ?? asArray(block.content).map((part) => asObject(part).text ?? "").join("\n");
    const commits = pending.commits ? commitsIn(output) : undefined;
    if (block.is_error === true) return this.#finish(call, { ...failure(record, output), commits });

    const details = asObject(record.toolUseResult);
    const task = asText(details.backgroundTaskId) ??
      (pending.background ? /in background with ID: (\w+)/.exec(output)?.[1] : undefined);
    if (!task) return this.#finish(call, pending.background ? { status: "running" } : { ...exited(0), commits });
    this.#state.jobs[task] = call;
    const file = asText(details.backgroundOutputPath) ?? /being written to: (\S+\.output)/.exec(output)?.[1];
    this.#finish(call, { status: "running", background: true, output: file });
  }

  #notification(text: string): void {
    const task = text.startsWith("<task-notification>") ? tagText(text, "task-id") ?? "" : "";
    const ending = tagText(text, "status") ?? "";
    if (!Object.hasOwn(this.#state.jobs, task) || !Object.hasOwn(JOB_ENDINGS, ending)) return;
    const code = /exit code (-?\d+)\)?$/.exec(tagText(text, "summary") ?? "")?.[1];
    const exitCode = code ? Number(code) : ending === "completed" ? 0 : undefined;
    const output = tagText(text, "output-file");
    this.#finish(this.#state.jobs[task], { status: JOB_ENDINGS[ending], exitCode, output });
    delete this.#state.jobs[task];
  }
}

function cwdOf(record: JsonObject): string | undefined {
  return portable(asText(record.cwd) ?? "") || undefined;
}

/** Reads only around the output, which a result has twice. Its objects are the message, the block and the details. */
function isPlainSuccess(result: Line): boolean {
  const details = result.objects[2];
  return details !== undefined && NO_ERROR.test(result.text(details - 160, details)) &&
    NOT_BACKGROUNDED.test(result.text(Math.max(details, result.end - 800)));
}

function failure(record: JsonObject, output: string): CommandResult {
  const code = /^(?:Error: )?Exit code (\d+)/.exec(output)?.[1];
  if (code) return exited(Number(code));
  if (record.toolCallEnded === "stopped_during_run" || output.startsWith("[Request interrupted")) {
    return { status: "killed" };
  }
  const neverRan = record.toolDenialKind !== undefined ||
    /^(?:<tool_use_error>|The user doesn't want to|Permission to use |Claude requested permissions)/.test(output);
  return { status: neverRan ? "refused" : "failed" };
}
