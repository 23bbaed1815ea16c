import {
  asArray,
  asInteger,
  asObject,
  asText,
  asTime,
  isObject,
  type JsonObject,
  parseObject,
} from "../../core/json.ts";
import { portable } from "../../core/paths.ts";
import { mayCommit } from "../events.ts";
import type { Line } from "../shared/line.ts";
import { mayHoldErrors } from "../shared/printed_errors.ts";
import { readRecords, type RecordHandler } from "../shared/records.ts";
import { zstdChunks } from "../shared/zstd.ts";
import { HAS_CONTENT, type Reading } from "../source.ts";
import { CommandTracker } from "./commands.ts";
import type { Place } from "./place.ts";
import { typedText } from "./typed_text.ts";
import { UsageTracker } from "./usage.ts";

interface State {
  /** The format of 0.25, without an envelope or times. */
  bare?: boolean;
  /** A subagent's file starts with a copy of its parent's records, up to this ordinal. */
  ownFrom?: number;
  /** The session whose history an older release copied into this fork. */
  copiedFrom?: string;
  cwd?: string;
  lastTime?: number;
  messages?: number;
}

const ENVELOPE = String.raw`^\{"timestamp":"[^"\\]*",(?:"ordinal":\d+,)?"type":"`;
const IGNORED_HEAD = new RegExp(
  ENVELOPE + String.raw`(?:compacted"|` +
    String
      .raw`response_item","payload":\{"type":"(?:reasoning"|message"|custom_tool_call_output|function_call_output)` +
    String.raw`(?:",(?:"id":"[^"\\]*",)?"call_id":"([^"\\]*)"|(?<="),))`,
);
const ROUTINE =
  /"type":"(?:session_meta|turn_context|world_state|error|token_count|token_usage_record)"|"instructions"|"role":"developer"|<environment_context>|AGENTS\.md/;
const RECORD_STARTS = ['{"timestamp":'];
const ADDED_CONTEXT = /^(?:<(?:user_instructions|environment_context|user_shell_command|skill)>|# AGENTS\.md instr)/;
/** A fork writes its copied history at once; what comes later is its own. */
const COPY_MILLISECONDS = 1000;

export function readRollout(reading: Reading): Promise<void> {
  if (reading.entry.path.endsWith(".zst")) reading.content ??= zstdChunks(reading.entry.path);
  return readRecords(reading, new RolloutReader(reading));
}

function textOf(content: unknown): string {
  const parts = asArray(content).map(asObject);
  const text = parts.flatMap((part) => asText(part.text) ?? []).join("\n");
  return text || (parts.some((part) => /image/i.test(String(part.type))) ? "[Image]" : "");
}

/** A command's output is most of its record, and matters only if it may tell of an error or a commit. */
function withoutOutput(line: Line): JsonObject | undefined {
  const [start, end] = [line.text(line.start, line.start + 700), line.text(line.end - 200)];
  const [from, to] = [start.indexOf(',"aggregated_output":"'), end.indexOf('","exit_code":')];
  if (from < 0 || !end.startsWith('","exit_code":0', to) || mayCommit(start) || mayHoldErrors(line.text())) {
    return undefined;
  }
  return parseObject(start.slice(0, from) + end.slice(to + 1));
}

class RolloutReader implements RecordHandler {
  readonly routine = ROUTINE;
  readonly #state: State;
  readonly #commands: CommandTracker;
  readonly #usage: UsageTracker;

  constructor(private readonly reading: Reading) {
    this.#state = reading.state;
    this.#commands = new CommandTracker(reading);
    this.#usage = new UsageTracker(reading);
  }

  shortcut(line: Line): boolean {
    const head = line.head();
    const ignored = IGNORED_HEAD.exec(head);
    // A reply is read from its event. Should those ever go, the file must not pass for an empty one.
    if (ignored && head.includes('"role":"assistant"')) this.reading.substance = HAS_CONTENT;
    if (ignored) return !this.#commands.awaits(ignored[1]) && line.isOneRecord(RECORD_STARTS, true);
    const execution = !this.reading.wantsDetails && head.includes('"CommandExecution"') &&
      line.isOneRecord(RECORD_STARTS, true) &&
      withoutOutput(line);
    if (execution) this.record(execution);
    return Boolean(execution);
  }

  record(record: JsonObject): void {
    const state = this.#state;
    const payload = asObject(record.payload);
    const isBareHeader = record.type === undefined && "id" in record && "instructions" in record;
    if (record.type === "session_meta" || isBareHeader) return this.#header(isBareHeader ? record : payload, record);
    const position = asInteger(record.ordinal);
    if (position !== undefined && position < (state.ownFrom ?? 0)) return;

    const time = asInteger(payload.started_at_ms) ?? asTime(record.timestamp) ?? state.lastTime ?? 0;
    const place = { time, position, cwd: state.cwd };
    if (record.type === "event_msg") this.#event(payload, place);
    else if (record.type === "response_item") this.#responseItem(payload, place);
    else if (record.type === "token_usage_record") this.#usage.recorded(payload, place);
    else if (record.type === "turn_context") {
      this.#movedTo(asText(payload.cwd));
      this.#usage.context(payload);
    } else if (record.type === "world_state") {
      this.#commands.processes(asObject(asObject(asObject(payload.state).command_sessions).sessions));
    } else if (state.bare && record.type === "message") this.#bareMessage(record, place);
    else if (state.bare) this.#responseItem(record, place);
  }

  #header(meta: JsonObject, record: JsonObject): void {
    const { facts } = this.reading;
    if (facts.began !== undefined) {
      this.#state.copiedFrom = asText(meta.id);
      return;
    }
    const spawn = asObject(asObject(asObject(meta.source).subagent).thread_spawn);
    const own = asText(meta.id) ?? facts.session;
    const root = meta.session_id === own ? undefined : asText(meta.session_id);
    const parent = root ?? asText(meta.parent_thread_id ?? spawn.parent_thread_id);
    const base = asObject(meta.history_base);
    const origin = asText(meta.forked_from_id);
    facts.subagent = isObject(meta.source) && ("subagent" in meta.source || parent !== undefined);
    facts.session = facts.subagent ? parent ?? own : own;
    facts.began = this.#state.lastTime = asTime(meta.timestamp) ?? asTime(record.timestamp) ?? 0;
    facts.branch = asText(asObject(meta.git).branch);
    facts.headless = meta.source === "exec" || meta.source === "mcp";
    facts.forkedFrom = origin ? [origin] : undefined;
    // A rewind continues the session in a new file, from an earlier point.
    if (!facts.subagent) facts.replacesFrom = asInteger(base.end_ordinal_exclusive);
    this.#state.bare = meta === record;
    this.#state.ownFrom = asInteger(meta.subagent_history_start_ordinal);
    this.#movedTo(asText(meta.cwd));
  }

  #movedTo(cwd: string | undefined): void {
    if (cwd) this.reading.facts.dir = this.#state.cwd = portable(cwd);
  }

  #event(payload: JsonObject, place: Place): void {
    const item = asObject(payload.item);
    switch (payload.type === "item_completed" ? item.type : payload.type) {
      case "UserMessage":
        return this.#message("prompt", textOf(item.content), place);
      case "AgentMessage":
        return this.#message("reply", textOf(item.content), place);
      case "user_message":
        return this.#message("prompt", asText(payload.message) ?? "", place);
      case "agent_message":
        return this.#message("reply", asText(payload.message) ?? "", place);
      case "task_started":
        return this.#usage.context(payload);
      case "token_count":
        return this.#usage.counted(
          payload,
          place,
          this.#state.copiedFrom ?? this.reading.facts.forkedFrom?.[0] ?? this.reading.entry.session,
        );
      case "CommandExecution":
        return this.#commands.executed(item, place);
      case "FileChange":
        return this.#commands.changed(item, place);
    }
  }

  #responseItem(item: JsonObject, place: Place): void {
    const type = asText(item.type) ?? "";
    this.#usage.answered();
    if (type.endsWith("_call")) this.#commands.call(item, place);
    else if (type.endsWith("_call_output")) this.#commands.output(item, place);
  }

  #bareMessage(item: JsonObject, place: Place): void {
    const text = textOf(item.content);
    if (item.role === "assistant") this.#message("reply", text, place);
    else if (ADDED_CONTEXT.test(text)) this.#movedTo(/<cwd>(.*)<\/cwd>/.exec(text)?.[1]);
    else if (item.role === "user") this.#message("prompt", text, place);
  }

  #message(kind: "prompt" | "reply", raw: string, { time, position }: Place): void {
    const { facts, emit } = this.reading;
    const state = this.#state;
    const text = kind === "prompt" ? typedText(raw) : raw.trim();
    if (!text || (kind === "prompt" && (facts.subagent || /^<(?:user_instr|environment_context>)/.test(text)))) return;
    // Older messages have no id, and a fork's copies get new times, so a message is known by its number and start.
    if (kind === "reply") this.#usage.answered();
    state.messages = (state.messages ?? 0) + 1;
    const isCopy = state.copiedFrom && time - (facts.began ?? 0) < COPY_MILLISECONDS;
    const thread = isCopy ? state.copiedFrom : facts.subagent || facts.replacesFrom ? time : facts.session;
    const key = `${thread} ${state.messages} ${text.slice(0, 40)}`;
    emit({ kind, time, position, key, text, bySubagent: facts.subagent });
  }
}
