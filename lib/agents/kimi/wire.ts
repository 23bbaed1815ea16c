// Reads wire.jsonl, the journal that Kimi Code keeps for the main agent and for each subagent.
import { asInteger, asObject, asText, type JsonObject } from "../../core/json.ts";
import { portable } from "../../core/paths.ts";
import { fingerprint } from "../../core/text.ts";
import type { PlacedStamp } from "../events.ts";
import type { Line } from "../shared/line.ts";
import { readRecords, type RecordHandler } from "../shared/records.ts";
import { openTodos } from "../shared/tool_texts.ts";
import type { Reading } from "../source.ts";
import { agentOf, isStray, sessionFolder } from "./layout.ts";
import { asLoopEvents } from "./migrated.ts";
import { factsIn, keptStateIn, stateIn } from "./session_state.ts";
import { isIgnorable } from "./shortcuts.ts";
import { ToolCalls, TOOLS, type ToolState } from "./tool_calls.ts";
import { Turns, type TurnState } from "./turns.ts";
import { isUsers, textIn, typedText } from "./typed_text.ts";

interface State extends ToolState, TurnState {
  /** When the journal was created. A fork copies its parent's time. */
  created: number;
  /** The time of the latest record, and how many events have had that time. */
  time: number;
  nth: number;
  /** The name that the user's settings give the model, and the provider's name for each such alias. */
  alias?: string;
  models: [alias: string, model: string][];
  /** Before its first turn, a subagent may be given a copy of its parent's messages. */
  hasBegun?: boolean;
}

/** Settings, reminders, and another agent's history that Kimi imported. */
const ROUTINE =
  /^\{"type":"(?:metadata|config|profile|environment|permission|tools|plugin|plan_)|"injection"|<imported_/;
const WORKING_DIR = /The current working directory is `([^`\n]+)`/;

export async function readWire(reading: Reading): Promise<void> {
  const { entry, facts } = reading;
  facts.subagent = agentOf(entry.path) !== "main";
  const folder = sessionFolder(entry.path);
  const sessionState = reading.content ? await keptStateIn(folder, reading) : stateIn(folder);
  const { dir, began, forkedFrom, ...titles } = factsIn(sessionState);
  const reader = new WireReader(reading);
  reader.state.cwd ??= dir;
  await readRecords(reading, reader);
  reader.state.pending = [...reader.tools.pending];
  reader.state.models = [...reader.models];
  Object.assign(facts, { began, forkedFrom });
  if (reading.content) return;
  facts.stray = isStray(entry.path, facts.session);
  if (facts.subagent) return;
  // Editors and the web page send their prompts as a script does.
  const headless = sessionState.clientKind === "cli" && reader.turns.areScripted;
  Object.assign(facts, { dir: dir ?? reader.state.cwd, ...titles, headless });
}

class WireReader implements RecordHandler {
  readonly routine = ROUTINE;
  readonly state: State;
  readonly tools: ToolCalls;
  readonly turns: Turns;
  readonly models: Map<string, string>;
  readonly #agent: string;

  constructor(private readonly reading: Reading) {
    const fresh = { created: 0, time: 0, nth: 0, pending: [], jobs: {}, models: [], turn: 0, live: [], agendas: [] };
    this.state = Object.assign(reading.state, { ...fresh, ...reading.state });
    this.tools = new ToolCalls(reading, this.state);
    this.turns = new Turns(reading, this.state);
    this.models = new Map(this.state.models);
    this.#agent = agentOf(reading.entry.path);
  }

  shortcut(line: Line): boolean {
    return isIgnorable(line, this);
  }

  get awaitsTurn(): boolean {
    return this.reading.facts.subagent === true && !this.state.hasBegun;
  }

  record(record: JsonObject): void {
    const { state, tools, turns, reading: { facts, emit } } = this;
    switch (record.type) {
      case "metadata":
        state.time = state.created ||= asInteger(record.created_at) ?? 0;
        return;
      case "profile.bind":
      case "config.update":
        state.alias = asText(record.modelAlias) ?? state.alias;
        return this.#moveTo(record.cwd ?? WORKING_DIR.exec(asText(record.systemPrompt) ?? "")?.[1]);
      case "environment.set_binding":
        return this.#moveTo(record.cwd);
      case "llm.request":
        return this.#noteModel(record.modelAlias, record.model);
      case "usage.record":
        // The calls of a turn are counted where they end, which names the model. The others compact or suggest.
        if (record.usageScope === "prediction") turns.sawPerson();
        return record.usageScope === "turn" ? undefined : this.#modelCall(record.model, record.usage, record);
      case "permission.set_mode":
        state.mode = asText(record.mode);
        return;
      case "goal.create":
        return turns.sawPerson();
      case "turn.prompt":
        state.hasBegun = true;
        return;
      case "turn.ended":
        return record.continuation === "turn" ? undefined : tools.commands.turnEnded();
      case "context.append_message":
        return this.awaitsTurn ? undefined : this.#message(asObject(record.message), record);
      case "context.append_loop_event":
        return this.#loopEvent(asObject(record.event), record);
      case "context.undo":
        return turns.undo(asInteger(record.count) ?? 0);
      case "tools.update_store":
        if (record.key === "todo") facts.todos = openTodos(record.value);
        return;
      case "interaction.request":
        return tools.proposed(asObject(record.request), this.#stamp(record, record.id));
      case "interaction.resolved":
        return tools.answered(asObject(record.response), this.#stamp(record));
      case "permission.record_approval_result": {
        const text = asText(asObject(record.result).feedback)?.trim();
        return text ? emit({ kind: "prompt", ...this.#stamp(record), text, form: "correction" }) : undefined;
      }
      case "task.started":
        return tools.taskStarted(asObject(record.info));
      case "task.terminated":
        return tools.commands.ended(asObject(record.info));
    }
  }

  #message(message: JsonObject, record: JsonObject): void {
    const { tools, turns, reading: { facts, emit } } = this;
    if (message.role !== "user") return asLoopEvents(message).forEach((event) => this.#loopEvent(event, record));
    const origin = asObject(message.origin);
    if (origin.variant === "environment_snapshot") return this.#moveTo(WORKING_DIR.exec(textIn(message.content))?.[1]);
    if (origin.taskId) return tools.commands.notified(origin, textIn(message.content));
    if (origin.kind === "shell_command" || origin.variant === "shell_command_backgrounded") {
      turns.sawPerson();
      return tools.ranByUser(origin, textIn(message.content), this.#stamp(record));
    }
    // Of a subagent's prompts, only a question asked with `/btw` is the user's.
    if (!isUsers(origin) || (facts.subagent && origin.kind !== "user")) return;
    const text = typedText(message.content, origin);
    turns.begin(text, asText(message.id));
    if (text) emit({ kind: "prompt", ...this.#stamp(record, message.id), text });
  }

  #loopEvent(event: JsonObject, record: JsonObject): void {
    const { state, tools, reading: { facts, emit } } = this;
    switch (event.type) {
      case "content.part": {
        const text = asText(asObject(event.part).text)?.trim();
        // A subagent that the user has asked answers the user.
        const bySubagent = facts.subagent && state.turn === 0;
        if (text) emit({ kind: "reply", ...this.#stamp(record, event.uuid), text, bySubagent });
        return;
      }
      case "tool.call":
        return TOOLS.has(event.name) ? tools.started(event, this.#stamp(record, event.toolCallId)) : undefined;
      case "tool.result":
        if (!tools.pending.has(asText(event.toolCallId) ?? "")) return;
        return tools.finished(event, this.#stamp(record, event.toolCallId));
      case "step.end":
        this.#noteModel(state.alias, event.model);
        return this.#modelCall(state.alias, event.usage, record);
    }
  }

  #moveTo(dir: unknown): void {
    this.state.cwd = portable(asText(dir) ?? "") || this.state.cwd;
  }

  #noteModel(alias: unknown, model: unknown): void {
    if (asText(model)) this.models.set(asText(alias) ?? "", model as string);
  }

  #modelCall(alias: unknown, usage: unknown, record: JsonObject): void {
    const tokens = asObject(usage);
    const [input, output] = [asInteger(tokens.inputOther), asInteger(tokens.output)];
    if (input === undefined && output === undefined) return;
    const name = asText(alias) ?? "";
    const model = this.models.get(name) ?? name;
    const [cacheRead, cacheWrite] = [asInteger(tokens.inputCacheRead), asInteger(tokens.inputCacheCreation)];
    const { time, key, position } = this.#stamp(record);
    this.reading.emit({ kind: "call", time, key, position, model, input, output, cacheRead, cacheWrite });
  }

  /**
   * Few records have an id, and ids of calls are used again. A fork copies the times, so these tell records apart.
   * Migrated messages have no time of their own.
   */
  #stamp(record: JsonObject, id: unknown = ""): PlacedStamp {
    const { state } = this;
    const time = asInteger(record.time) ?? state.time;
    state.nth = time === state.time ? state.nth + 1 : 0;
    state.time = time;
    const mark = record.time === undefined ? fingerprint(textIn(asObject(record.message).content)) : "";
    return { time, key: `${state.created} ${this.#agent} ${time} ${state.nth} ${id}${mark}`, position: state.turn };
  }
}
