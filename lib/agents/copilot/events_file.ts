import { asArray, asInteger, asObject, asText, asTime, type JsonObject } from "../../core/json.ts";
import { dirname, portable } from "../../core/paths.ts";
import type { Stamp } from "../events.ts";
import { readDocument } from "../shared/document.ts";
import type { Line } from "../shared/line.ts";
import { readRecords, type RecordHandler } from "../shared/records.ts";
import type { Reading } from "../source.ts";
import { asRecords } from "./history_file.ts";
import { WORKSPACE } from "./home.ts";
import { isStray } from "./layout.ts";
import { openTodosIn } from "./todos.ts";
import { ToolCalls, type ToolState } from "./tool_calls.ts";
import { typedText } from "./typed_text.ts";
import { promptStart, readWorkspace } from "./workspace.ts";

interface State extends ToolState {
  firstPrompt?: string;
  lastTime: number;
  /** The model that the user last chose. */
  model?: string;
  /** The release that runs now writes a record for each model call. */
  recordsUsage?: boolean;
  /** The next system message is the first of a process, and tells whether a person is there. */
  awaitsInstructions?: boolean;
}

const IGNORED_HEAD = /^\{"type":"(?:hook\.|assistant\.reasoning"|session\.(?:usage_checkpoint|binary_asset)")/;
const INSTRUCTIONS_HEAD = '{"type":"system.message"';
const RECORD_STARTS = ['{"type":"'];
const ONE_SHOT = /^.{0,200}You are running in non-interactive mode/;
/** Skills, schedules and other agents write in the user's role too, and name themselves as the source. */
const TYPED_SOURCES = new Set<unknown>(["user", "autopilot-objective"]);

export async function readEvents(reading: Reading): Promise<void> {
  const { entry, facts } = reading;
  const reader = new EventReader(reading);
  if (entry.path.endsWith(".json")) asRecords(await readDocument(reading)).forEach((record) => reader.record(record));
  else await readRecords(reading, reader);
  if (reading.content) return;
  facts.stray = isStray(entry.path, facts.session ?? "");
  readWorkspace(`${dirname(entry.path)}/${WORKSPACE}`, facts, reader.state.firstPrompt ?? "");
  if (reader.tools.touchedTodos) facts.todos = await openTodosIn(dirname(entry.path)) ?? facts.todos;
}

class EventReader implements RecordHandler {
  readonly routine = /"type":"(?:session|hook|system)\./;
  readonly state: State;
  readonly tools: ToolCalls;

  constructor(private readonly reading: Reading) {
    this.state = Object.assign(reading.state, { pending: {}, jobs: {}, lastTime: 0, ...reading.state });
    this.tools = new ToolCalls(reading, this.state);
  }

  shortcut(line: Line): boolean {
    const head = line.head();
    const isIgnored = head.startsWith(INSTRUCTIONS_HEAD) ? !this.state.awaitsInstructions : IGNORED_HEAD.test(head);
    return isIgnored && line.isOneRecord(RECORD_STARTS, true);
  }

  record(record: JsonObject): void {
    const { state, tools, reading: { facts, entry } } = this;
    const data = asObject(record.data);
    const time = state.lastTime = asTime(record.timestamp) ?? state.lastTime;
    const text = asText(data.content)?.trim();
    const stamp = { time, key: `${asText(record.id) ?? `${entry.path} ${text ?? data.toolCallId}`} ${time}` };
    const bySubagent = Boolean(record.agentId ?? data.parentToolCallId);
    switch (record.type) {
      case "session.start":
      case "session.resume":
        facts.began ??= time;
        Object.assign(state, { model: asText(data.selectedModel) ?? state.model, awaitsInstructions: true });
        tools.commands.restarted();
        return this.#moveTo(asObject(data.context));
      case "session.context_changed":
        return bySubagent ? undefined : this.#moveTo(data);
      case "session.model_change":
        state.model = asText(data.newModel) ?? state.model;
        return;
      case "session.usage_record":
        state.recordsUsage = true;
        return this.#modelCall(asObject(data.usage), stamp);
      case "session.task_complete":
        return this.#reply(asText(data.summary)?.trim(), stamp, bySubagent);
      case "system.message":
        if (!state.awaitsInstructions || bySubagent) return;
        state.awaitsInstructions = false;
        facts.headless = facts.headless !== false && ONE_SHOT.test(text ?? "");
        return;
      case "user.message":
        return bySubagent ? undefined : this.#prompt(data, stamp);
      case "assistant.message":
        if (!bySubagent && asArray(data.toolRequests).length === 0 && isLastChunk(data)) tools.commands.turnEnded();
        // Older releases note only the output tokens of a call, on its message.
        if (!state.recordsUsage && data.outputTokens !== undefined) this.#modelCall(data, stamp);
        return this.#reply(text, stamp, bySubagent);
      case "tool.user_requested":
        return tools.started(data, stamp, "user");
      case "tool.execution_start":
        return tools.started(data, stamp, bySubagent ? "subagent" : "agent");
      case "permission.completed":
        return tools.permissionDecided(data);
      case "human_response.recorded":
        return tools.responded(data, stamp);
      case "tool.execution_complete":
        return tools.finished(data, stamp);
      case "system.notification":
        return tools.commands.notified(asObject(data.kind));
    }
  }

  #moveTo({ cwd, branch, repository, repositoryHost, hostType }: JsonObject): void {
    const { facts } = this.reading;
    const dir = portable(asText(cwd) ?? "");
    if (!dir) return;
    facts.dir = this.state.cwd = dir;
    facts.branch = asText(branch);
    // Azure DevOps has `_git` before the last part of an address.
    const path = asText(repository)?.replace(/[^/]+$/, hostType === "ado" ? "_git/$&" : "$&");
    facts.remote = path && `https://${asText(repositoryHost) ?? "github.com"}/${path}`;
  }

  #prompt({ content, source, delivery, isAutopilotContinuation }: JsonObject, stamp: Stamp): void {
    const text = typedText(asText(content) ?? "");
    if (!text || !TYPED_SOURCES.has(source ?? "user") || isAutopilotContinuation === true) return;
    this.state.firstPrompt ??= promptStart(text);
    // Words that were typed during a turn do not end it.
    if (delivery !== "steering") this.tools.commands.turnEnded();
    this.reading.emit({ kind: "prompt", ...stamp, text });
  }

  #reply(text: string | undefined, stamp: Stamp, bySubagent: boolean): void {
    if (text) this.reading.emit({ kind: "reply", ...stamp, text, bySubagent });
  }

  /** `inputTokens` includes those that were read from the cache or written to it. */
  #modelCall(usage: JsonObject, stamp: Stamp): void {
    const [total, output, cacheRead, cacheWrite] = ["input", "output", "cacheRead", "cacheWrite"]
      .map((name) => asInteger(usage[`${name}Tokens`]));
    const input = total && Math.max(0, total - (cacheRead ?? 0) - (cacheWrite ?? 0));
    const model = asText(usage.model) ?? this.state.model ?? "";
    this.reading.emit({ kind: "call", ...stamp, model, input, output, cacheRead, cacheWrite });
  }
}

/** One answer of a model may be written as several messages. */
function isLastChunk({ chunkIndex, chunkCount }: JsonObject): boolean {
  return (asInteger(chunkIndex) ?? 0) + 1 >= (asInteger(chunkCount) ?? 1);
}
