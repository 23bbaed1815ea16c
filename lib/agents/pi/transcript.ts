import { asInteger, asObject, asText, asTime, type JsonObject } from "../../core/json.ts";
import { portable } from "../../core/paths.ts";
import type { PlacedStamp } from "../events.ts";
import type { Line } from "../shared/line.ts";
import { readRecords, type RecordHandler } from "../shared/records.ts";
import { newReading, type Reading } from "../source.ts";
import { todosIn } from "./extension_tools.ts";
import { sessionInName } from "./layout.ts";
import { Messages, type MessageState } from "./messages.ts";
import { Tree, type TreeState } from "./tree.ts";

interface State extends MessageState, TreeState {
  lastTime: number;
}

/** The results of the tools that only look at files, which are much of a transcript. */
const LOOK_HEAD = new RegExp(
  '^\\{"type":"message","id":"([\\w-]+)","parentId":"([\\w-]+)","timestamp":"[^"]+",' +
    '"message":\\{"role":"toolResult","toolCallId":"[^"]*","toolName":"(?:read|grep|find|ls)",',
);
const RECORD_STARTS = ['{"type":"message"', '{"type":"session', '{"type":"custom'];

export async function readTranscript(reading: Reading): Promise<void> {
  const { entry, facts, offset } = reading;
  let reader = new EntryReader(reading);
  await readRecords(reading, reader);
  // A second import of a file gets a number after its name. Any other words there name a copy.
  const addition = entry.session && entry.path.slice(entry.path.lastIndexOf(entry.session) + entry.session.length);
  if (addition && !reading.content) facts.stray = !/^(?:-\d+)?\.jsonl$/.test(addition);
  if (!reader.tree.hasBranched) return;
  if (offset > 0) {
    // Branching is rare, so the tree is not remembered between passes, but read again.
    const again = newReading(entry, reading.home, () => {});
    await readRecords(again, reader = new EntryReader(again));
    reading.emit({ kind: "undo", from: 0, isRedo: true });
  }
  const abandoned = reader.tree.abandoned();
  for (const undo of abandoned) reading.emit(undo);
  const stands = (position: number): boolean =>
    !abandoned.some(({ from, until }) => position >= from && position < until);
  facts.todos = reader.todoLists.findLast(({ position }) => stands(position))?.todos;
}

class EntryReader implements RecordHandler {
  readonly routine = /^\{"type":"(?:session|model_change|thinking_level_change|custom|label)|"role":"system"/;
  readonly tree: Tree;
  readonly todoLists: { position: number; todos: string[] }[] = [];
  readonly #state: State;
  readonly #messages: Messages;

  constructor(private readonly reading: Reading) {
    this.#state = Object.assign(reading.state, { size: 0, lastTime: 0, pending: [], ...reading.state });
    this.tree = new Tree(this.#state);
    this.#messages = new Messages(reading, this.#state);
  }

  shortcut(line: Line): boolean {
    const look = LOOK_HEAD.exec(line.head());
    if (!look || !line.isOneRecord(RECORD_STARTS, true)) return false;
    this.tree.add(look[1], look[2]);
    return true;
  }

  record(entry: JsonObject): void {
    const { facts } = this.reading;
    const time = this.#state.lastTime = asTime(entry.timestamp) ?? this.#state.lastTime;
    if (entry.type === "session") return this.#header(entry, time);
    // Extensions keep other logs among the sessions.
    if (facts.session === undefined) return;
    const [id, message] = [asText(entry.id), asObject(entry.message)];
    // A fork has the same entries. In the first format it had only the same messages, with their own times.
    const key = id ? `${id} ${time}` : `${message.role} ${message.toolCallId} ${asInteger(message.timestamp) ?? time}`;
    const stamp = { time, key, position: this.tree.add(id, entry.parentId) };
    switch (entry.type) {
      case "message":
        if (message.toolName === "todo") this.#noteTodos(asObject(message.details), stamp);
        return this.#messages.add(message, stamp);
      case "compaction":
      case "branch_summary":
      case "usage":
        return this.#messages.modelCall(entry, stamp);
      case "session_info":
        facts.name = asText(entry.name)?.trim() || undefined;
        return;
      case "custom":
        if (entry.customType === "xmarks-run") facts.headless = asObject(entry.data).scripted === true;
        if (entry.customType === "plan-mode") this.#noteTodos(asObject(entry.data), stamp);
    }
  }

  /** `firstCwd` is ours, from when the session was moved. Older releases call the parent `branchedFrom`. */
  #header({ id, cwd, firstCwd, parentSession, branchedFrom }: JsonObject, time: number): void {
    const { facts } = this.reading;
    if (facts.began !== undefined) return;
    const parent = sessionInName(asText(parentSession ?? branchedFrom) ?? "");
    facts.session = asText(id) ?? facts.session;
    facts.dir = this.#state.cwd = portable(asText(firstCwd ?? cwd) ?? "") || undefined;
    facts.began = time;
    facts.forkedFrom = parent ? [parent] : undefined;
  }

  #noteTodos(data: JsonObject, { position }: PlacedStamp): void {
    const todos = todosIn(data);
    if (!todos) return;
    this.todoLists.push({ position, todos });
    this.reading.facts.todos = todos;
  }
}
