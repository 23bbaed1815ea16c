import { asArray, asInteger, asObject, asText, asTime, type JsonObject, parseObject } from "../../core/json.ts";
import { basename, portable } from "../../core/paths.ts";
import { exited, type Stamp } from "../events.ts";
import type { Line } from "../shared/line.ts";
import { readRecords, type RecordHandler } from "../shared/records.ts";
import { isOnWindows, openTodos } from "../shared/tool_texts.ts";
import type { Reading } from "../source.ts";
import { dirIn, employerOf, idOf, isScripted, lineage } from "./layout.ts";
import { ownTokens, settingsOf } from "./tokens.ts";
import { textsIn, ToolCalls, type ToolState } from "./tool_calls.ts";
import { typedIn } from "./typed_text.ts";

interface State extends ToolState {
  lastTime: number;
  /** The session that this one was made from. */
  parent?: string;
  /** True if it began with a summary of that session, instead of a copy of its messages. */
  isSequel?: boolean;
  /** In a fork, the last of the copied messages, until that has been read. */
  copiedUpTo?: string;
  /** The first answer that is no copy. The session's tokens are counted there. */
  firstCall?: { time: number; model?: string };
  /** The model of the latest answer. */
  model?: string;
  /** A person has typed into it, even if a script started it. */
  isAttended?: boolean;
}

const RECORD_STARTS = ['{"type":"message"', '{"type":"todo_state"'];
const NO_CONTENT = '{"role":"user","content":[],';
/**
 * Matches an object that is of no use, together with the bytes before it: a call's input, or a block that says nothing.
 * For a result, it captures the call's id.
 */
const IGNORED_OBJECT = new RegExp(
  String.raw`^(?:"input":|.{8}\{"type":"(?:thinking"|tool_use","id":"[^"]*","name":"(?:Read|Grep|Glob|LS)"|` +
    String.raw`tool_result","tool_use_id":"([^"\\]+)"))`,
);
const [BEFORE_BYTES, HEAD_BYTES] = [8, 120];
const USER_COMMAND = '{"type":"bash_result"';
/** Droid asks the model for these words when it ends a turn with open to-dos. */
const FILLER = "Plan is up-to-date.";
const UNTITLED = "New Session";
const SCREENS: unknown[] = ["cli_tui", "cli_acp", "desktop", "web"];
const DIRECTORY = /^(?:% pwd\n|Current folder: )(.+)/m;
const BRANCH = /^% git (?:status .*\n## (?:No commits yet on )?|rev-parse --abbrev-ref HEAD\n)(\S+?)(?:\.\.\.|\s|$)/m;

export async function readTranscript(reading: Reading): Promise<void> {
  const { entry, facts, emit } = reading;
  const reader = new TranscriptReader(reading);
  await readRecords(reading, reader);
  const { firstCall, isSequel, parent, isAttended } = reader.state;
  const [id, settings] = [idOf(entry.path), await settingsOf(reading)];
  facts.stray = basename(entry.path) !== `${id}.jsonl`;
  facts.headless = isScripted(settings) && !isAttended;
  if (!firstCall) return;
  const { time, model = asText(settings.model) ?? "" } = firstCall;
  const tokens = ownTokens(reading, settings, isSequel ? parent : undefined);
  emit({ kind: "call", time, key: `${id} totals`, model, ...tokens });
}

class TranscriptReader implements RecordHandler {
  readonly routine = /"type":"(?:session_start|compaction_state)"|"visibility":"(?:user|llm)_only"|<system-reminder>/;
  readonly state: State;
  readonly #tools: ToolCalls;

  constructor(private readonly reading: Reading) {
    this.state = Object.assign(reading.state, { pending: {}, jobs: {}, lastTime: 0, ...reading.state });
    this.#tools = new ToolCalls(reading, this.state);
  }

  /** Most lines are hooks, reasoning, reading and searching. A line's first inner object is the message. */
  shortcut(line: Line): boolean {
    const [message, ...inner] = line.objects;
    if (inner.length === 0 || !this.state.firstCall) return false;
    const isIgnored = (at: number): boolean => {
      const head = IGNORED_OBJECT.exec(line.text(at - BEFORE_BYTES, at + HEAD_BYTES));
      return head !== null && !(head[1] && this.#tools.awaits(head[1]));
    };
    const isEmpty = line.text(message, message + NO_CONTENT.length) === NO_CONTENT;
    return (isEmpty || inner.every(isIgnored)) && line.isOneRecord(RECORD_STARTS, true);
  }

  record(record: JsonObject): void {
    const { state, reading: { facts } } = this;
    switch (record.type) {
      case "session_start":
        return this.#header(record);
      case "compaction_state":
        state.isSequel ??= state.parent !== undefined;
        return this.#surroundings(asText(record.systemInfoText) ?? "");
      case "todo_state":
        facts.todos = todosIn(asObject(record.todos).todos);
        return;
      case "message":
        this.#message(record);
        if (record.id === state.copiedUpTo) state.copiedUpTo = undefined;
    }
  }

  #header(header: JsonObject): void {
    const { state, reading: { facts, entry, home } } = this;
    const employer = employerOf(header, entry.path, home);
    facts.session = employer ?? idOf(entry.path);
    facts.subagent = employer !== undefined;
    facts.dir = dirIn(header);
    state.cwd = dirIn({ cwd: header.cwd });
    state.parent = asText(header.parent);
    state.copiedUpTo = asText(header.forkedAtMessageId);
    // A fork of a session that began with a summary has the same summary, but its tokens start from nothing.
    if ("forkedAtMessageId" in header) state.isSequel = false;
    if (state.parent) facts.forkedFrom = lineage("parent", header, entry.path, home);
    // Until a title is generated, the field holds the start of the first prompt, or in a fork its parent's title.
    const title = asText(header.sessionTitle) ?? asText(header.title);
    if (header.isSessionTitleManuallySet === true) facts.name = title;
    else if ((header.sessionTitle || header.sessionTitleAutoStage) && title !== UNTITLED) facts.title = title;
  }

  #message({ id, timestamp, message: fields }: JsonObject): void {
    const { state, reading: { facts } } = this;
    const message = asObject(fields);
    const { role, content, visibility, hookEventName } = message;
    if (hookEventName) return;
    const time = state.lastTime = asTime(timestamp) ?? state.lastTime;
    const texts = textsIn(content);
    const stamp = { time, key: `${asText(id) ?? `${facts.session} ${texts[0]}`} ${time}` };
    facts.began ??= time;
    state.isSequel ??= false;
    const isShared = visibility !== "llm_only" && visibility !== "user_only";
    if (role === "assistant" && isShared) this.#answer(message, texts.join("\n\n").trim(), stamp);
    else if (role === "user") {
      for (const text of texts) if (text.startsWith("<system-reminder>")) this.#surroundings(text);
      if (isShared && !facts.subagent && texts.length > 0) this.#prompt(message, texts, stamp);
    }
    for (const block of asArray(content).map(asObject)) {
      if (block.type === "tool_use") this.#tools.started(block, stamp);
      else if (block.type === "tool_result") this.#tools.finished(block, stamp, visibility === "user_only");
    }
  }

  #answer({ modelId }: JsonObject, text: string, stamp: Stamp): void {
    const { state, reading: { emit, facts } } = this;
    const model = asText(modelId);
    if (!state.copiedUpTo) state.firstCall ??= { time: stamp.time, model };
    // Without tokens a call only tells the model, so one that says nothing and has the same model is left out.
    if (model && (text || model !== state.model)) emit({ kind: "call", ...stamp, model });
    state.model = model;
    if (text && text !== FILLER) emit({ kind: "reply", ...stamp, text, bySubagent: facts.subagent });
  }

  #prompt({ interactionMode, userMessageSource }: JsonObject, texts: string[], stamp: Stamp): void {
    const { state, reading: { emit, facts } } = this;
    const ran = texts.at(-1)!.startsWith(USER_COMMAND) && parseObject(texts.at(-1)!);
    if (ran) return this.#userCommand(ran, stamp);
    const typed = typedIn(texts.join("\n"), interactionMode !== undefined);
    if (!typed) return;
    state.isAttended ||= SCREENS.includes(userMessageSource);
    if (typed.form === "plan") facts.approvedPlan = stamp.time;
    emit({ kind: "prompt", ...stamp, ...typed });
  }

  /** What the user ran with `!`. */
  #userCommand({ command: given, stdout, stderr, exitCode }: JsonObject, stamp: Stamp): void {
    const [command, code, cwd] = [asText(given), asInteger(exitCode), this.state.cwd];
    if (!command) return;
    const printed = [stdout, stderr].flatMap((text) => asText(text)?.trimEnd() ?? []).join("\n");
    const result = code === undefined ? { status: "unknown" as const } : exited(code);
    const notPosix = isOnWindows(cwd);
    this.reading.emit({ kind: "command", ...stamp, call: "", command, cwd, by: "user", notPosix, printed, ...result });
  }

  /** Droid tells the model what `pwd` and git printed, at the start and after each change of directory. */
  #surroundings(reminder: string): void {
    if (!reminder.includes("\n% ") && !reminder.includes("Current folder: ")) return;
    const { state, reading: { facts } } = this;
    state.cwd = portable(DIRECTORY.exec(reminder)?.[1] ?? "") || state.cwd;
    // The header of early releases has no directory.
    facts.dir ??= state.cwd;
    const branch = BRANCH.exec(reminder)?.[1];
    if (branch) facts.branch = branch === "HEAD" || branch === "fatal:" ? undefined : branch;
  }
}

/** Some releases store the list as the model wrote it, with lines such as `1. [pending] Publish`. */
function todosIn(todos: unknown): string[] {
  if (typeof todos !== "string") return openTodos(todos);
  return Array.from(todos.matchAll(/\[(?:pending|in_progress)\] *(.+)/g), ([, item]) => item);
}
