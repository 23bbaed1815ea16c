import { asArray, asInteger, asObject, asText, asTime, type JsonObject } from "../../core/json.ts";
import { readDocument } from "../shared/document.ts";
import type { Line } from "../shared/line.ts";
import { readRecords, type RecordHandler } from "../shared/records.ts";
import { zstdChunks } from "../shared/zstd.ts";
import { HAS_CONTENT, type Reading } from "../source.ts";
import { Conversation } from "./conversation.ts";
import { parseRolloutName } from "./layout.ts";
import type { Place } from "./place.ts";
import { countsTokens, executionRecord, IGNORED_HEAD, isOneRecord } from "./shortcuts.ts";
import { leavesOut } from "./skim.ts";
import { Thread } from "./thread.ts";
import { ToolCalls } from "./tools.ts";
import { UsageTracker } from "./usage.ts";

const ROUTINE = new RegExp(
  '"type":"(?:session_meta|turn_context|world_state|error|token_count|token_usage_record)"|"instructions"|' +
    String.raw`"role":"developer"|<environment_context>|AGENTS\.md|"role":"user".{0,60}"text":"[<#]`,
);
const ADDED_CONTEXT = /^(?:<(?:user_instructions|environment_context|user_shell_command|skill)>|# AGENTS\.md instr)/;

export async function readRollout(reading: Reading): Promise<void> {
  const { path } = reading.entry;
  const reader = new RolloutReader(reading);
  if (parseRolloutName(path)?.isStray) reading.facts.stray = true;
  if (path.endsWith(".zst")) reading.content ??= zstdChunks(path);
  if (!path.endsWith(".json")) return readRecords(reading, reader);

  // The first Codex, which was written in TypeScript, saved a session as one document.
  const { session, items } = await readDocument(reading);
  for (const record of [session, ...asArray(items)]) reader.record(asObject(record));
}

function textOf(content: unknown): string {
  const parts = asArray(content).map(asObject);
  const text = parts.flatMap((part) => asText(part.text) ?? []).join("\n");
  return text || (parts.some((part) => /image/i.test(String(part.type))) ? "[Image]" : "");
}

/** Reads the records of every release's format, and passes each to the part that handles its kind. */
class RolloutReader implements RecordHandler {
  readonly routine = ROUTINE;
  /** `isInTurn` stays unset in releases that do not record where turns start and end. */
  readonly #state: { isInTurn?: boolean };
  readonly #thread: Thread;
  readonly #talk: Conversation;
  readonly #tools: ToolCalls;
  readonly #usage: UsageTracker;

  constructor(private readonly reading: Reading) {
    this.#state = reading.state;
    this.#thread = new Thread(reading);
    this.#talk = new Conversation(reading, this.#thread);
    this.#tools = new ToolCalls(reading, this.#thread, this.#talk);
    this.#usage = new UsageTracker(reading, this.#thread);
  }

  shortcut(line: Line): boolean {
    const head = line.head();
    const ignored = IGNORED_HEAD.exec(head);
    // Replies are read from their events. If a release stops writing those, this keeps the file from looking empty.
    if (ignored && head.includes('"role":"assistant"')) this.reading.substance = HAS_CONTENT;
    if (ignored) return !(ignored[1] && this.#tools.awaits(ignored[1])) && isOneRecord(line);
    const { wantsDetails, sought, skims } = this.reading;
    if ((sought || skims) && countsTokens(head)) return isOneRecord(line);
    if (skims && leavesOut(this.reading, line, head)) return true;
    // The record of a long-running process may hold only the end of its output, so a search cannot rule it out.
    const mayLeaveOutput = !wantsDetails || (sought && !this.#tools.commands.hasProcesses());
    if (!mayLeaveOutput || !head.includes('"CommandExecution"') || !isOneRecord(line)) return false;
    const execution = executionRecord(line, this.reading);
    if (execution) this.record(execution);
    return execution !== undefined;
  }

  record(record: JsonObject): void {
    const { facts } = this.reading;
    const thread = this.#thread;
    const payload = asObject(record.payload);
    if (record.type === "session_meta") return thread.header(payload, record);
    const isBareHeader = !record.type && "id" in record && ("timestamp" in record || "instructions" in record);
    if (isBareHeader) return thread.header(record, record);
    const ordinal = asInteger(record.ordinal);
    if (ordinal !== undefined && ordinal < (thread.state.ownFrom ?? 0)) return;

    const time = asInteger(payload.started_at_ms) ?? asTime(record.timestamp) ?? facts.began ?? 0;
    const place = { time, position: ordinal ?? this.#talk.turns, cwd: facts.dir };
    switch (record.type) {
      case "event_msg":
        return this.#event(payload, place, ordinal);
      case "response_item":
        return this.#responseItem(payload, place, ordinal);
      case "token_usage_record":
        return this.#usage.recorded(payload, place);
      case "turn_context":
        thread.movedTo(asText(payload.cwd));
        return this.#usage.context(payload);
      case "world_state":
        return this.#tools.processes(asObject(asObject(asObject(payload.state).command_sessions).sessions));
      default:
        if (thread.state.bare) this.#bareItem(record, place);
    }
  }

  /** Current releases wrap in an `item_completed` what older ones gave an event of its own. */
  #event(payload: JsonObject, place: Place, ordinal: number | undefined): void {
    const item = payload.type === "item_completed" ? asObject(payload.item) : payload;
    switch (item.type) {
      case "UserMessage":
      case "user_message":
        return this.#prompt(item, place, ordinal);
      case "AgentMessage":
      case "agent_message":
        this.#usage.answered();
        return this.#talk.reply(
          asText(item.message) ?? textOf(item.content),
          place,
          asArray(item.questions).length > 0,
        );
      case "CommandExecution":
      case "exec_command_end":
        return this.#tools.executed(item, place);
      case "FileChange":
      case "patch_apply_end":
        return this.#tools.edits.reported(item, place);
      case "token_count":
        return this.#usage.counted(item, place);
      case "Plan":
        return this.#talk.plan(item, place);
      case "thread_goal_updated":
        return this.#talk.goal(asObject(item.goal), place);
      case "EnteredReviewMode":
      case "entered_review_mode":
        return this.#talk.reviewBegan(item);
      case "ExitedReviewMode":
        // In this format a reply with the result always follows.
        return this.#talk.reviewEnded(undefined, place);
      case "exited_review_mode":
        return this.#talk.reviewEnded(item.review_output, place);
      case "thread_rolled_back":
        return this.#talk.rolledBack(asInteger(item.num_turns) ?? 0);
      case "task_started":
      case "turn_started":
        this.#state.isInTurn = true;
        return this.#usage.context(item);
      case "task_complete":
      case "turn_complete":
      case "turn_aborted":
        this.#state.isInTurn = false;
        this.#talk.reviewEnded(undefined, place);
        return this.#tools.turnEnded();
    }
  }

  #prompt(item: JsonObject, place: Place, ordinal?: number): void {
    // A prompt within a turn only steers it. Any other means that the turn before has ended.
    if (!this.#state.isInTurn) this.#tools.turnEnded();
    const hasImages = [item.images, item.local_images].some((images) => asArray(images).length > 0);
    const text = asText(item.message) ?? textOf(item.content);
    this.#talk.prompt(text, place, { ordinal, hasImages, hasClientId: Boolean(item.client_id) });
  }

  #responseItem(item: JsonObject, place: Place, ordinal?: number): void {
    const type = asText(item.type) ?? "";
    if (type.endsWith("_call")) {
      this.#usage.answered();
      this.#tools.call(item, place);
    } else if (type.endsWith("_call_output")) this.#tools.output(item, place, ordinal !== undefined);
    else if (item.role === "user") {
      const text = textOf(item.content);
      if (!ADDED_CONTEXT.test(text)) return;
      if (text.startsWith("<user_shell_command>")) this.#tools.commands.echoed(text, place);
      else this.#thread.surroundings(text);
    }
  }

  #bareItem(item: JsonObject, place: Place): void {
    if (item.role === "assistant") this.#talk.reply(textOf(item.content), place);
    else if (item.role === "user" && !ADDED_CONTEXT.test(textOf(item.content))) this.#prompt(item, place);
    else this.#responseItem(item, place);
  }
}
