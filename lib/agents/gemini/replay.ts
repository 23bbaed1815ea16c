// A transcript is a log of edits to a list of messages. Replaying it gives what was said, and what was taken back.
// Nothing is certain before its end, and it may be larger than memory, so the long texts wait in a spool.
import { asArray, asObject, asText, asTime, type JsonObject } from "../../core/json.ts";
import type { Spool, Spooled } from "../../core/spool.ts";
import { textsOf } from "./text.ts";
import { type ToolCall, toolCallOf } from "./tool_calls.ts";

export interface Turn {
  type: unknown;
  time: number | undefined;
  texts: Spooled[];
  /** What the screen showed, where that differs from what the model got. */
  shown: string[];
  calls: ToolCall[];
  model?: string;
  tokens?: unknown;
  undone?: boolean;
  /** Written by compaction: the summary, or a repeat of a recent message. */
  isRecap?: boolean;
}

const WORKSPACE = /Workspace Directories:\*\*\n +- (.+)/;
const COMPACTION_REPLY = "Got it. Thanks for the additional context!";

export class Replay {
  readonly routine: RegExp = /"projectHash"|"\$set"|<session_context>|"type":"(?:info|error|warning)"/;
  readonly header: JsonObject = {};
  readonly turns: Map<string, Turn> = new Map();
  /** The directories that the model was told of. The message that names them is often removed later. */
  readonly workspaces: Set<string> = new Set();

  constructor(readonly spool: Spool, private readonly wantsDiffs: boolean | undefined) {}

  record(record: JsonObject): void {
    if (typeof record.$rewindTo === "string") this.#rewind(record.$rewindTo);
    else if (record.$patch) this.#patch(asObject(record.$patch));
    else if (typeof record.id === "string") this.#put(record);
    else this.#set(asObject(record.$set ?? record));
  }

  #put({ id, type, timestamp, content, displayContent, toolCalls, model, tokens }: JsonObject): void {
    if (typeof id !== "string") return;
    const before = this.turns.get(id);
    const texts = textsOf(content);
    const workspace = texts[0]?.startsWith("<session_context>") && WORKSPACE.exec(texts[0])?.[1];
    if (workspace) this.workspaces.add(workspace);
    const shown = textsOf(displayContent);
    const calls = asArray(toolCalls).map((call) => toolCallOf(call, this.spool, this.wantsDiffs));
    this.turns.set(id, {
      ...before,
      type,
      time: before?.time ?? asTime(timestamp),
      texts: texts.map((text) => this.spool.put(text)),
      shown: shown.length > 0 ? shown : before?.shown ?? [],
      calls: calls.length > 0 ? calls : before?.calls ?? [],
      model: asText(model) ?? before?.model,
      tokens: tokens ?? before?.tokens,
      undone: false,
    });
  }

  #set({ messages, directories, ...fields }: JsonObject): void {
    for (const dir of asArray(directories)) if (typeof dir === "string") this.workspaces.add(dir);
    for (const name of ["sessionId", "projectHash", "startTime", "kind", "summary"]) {
      this.header[name] = asText(fields[name]) ?? this.header[name];
    }
    if (!Array.isArray(messages)) return;
    const dropped = new Set<unknown>(this.turns.keys());
    for (const message of messages.map(asObject)) {
      this.#put(message);
      dropped.delete(message.id);
    }
    this.#remove([...dropped]);
  }

  #patch(patch: JsonObject): void {
    // Patches of tool results are ignored: they only shorten output for the model, and would drop the exit code.
    for (const { id, content } of [patch, ...asArray(patch.updates).map(asObject)]) {
      const turn = this.turns.get(asText(id) ?? "");
      if (turn && content !== undefined) turn.texts = textsOf(content).map((text) => this.spool.put(text));
    }
    this.#remove(asArray(patch.removeIds));
  }

  /** Compaction and interruptions remove messages from the model's memory, but the user did not take them back. */
  #remove(ids: unknown[]): void {
    if (ids.length === 0) return;
    const turns = [...this.turns.values()];
    const reply = turns.findIndex(({ type, texts, isRecap }) =>
      type === "gemini" && !isRecap && texts[0] === COMPACTION_REPLY
    );
    if (reply > 0) return turns.slice(reply - 1).forEach((turn) => turn.isRecap = true);
    const removed = ids.flatMap((id) => this.turns.get(asText(id) ?? "") ?? []);
    if (!removed.some(wasInterrupted)) removed.forEach((turn) => turn.undone = true);
  }

  #rewind(id: string): void {
    const at = [...this.turns.keys()].indexOf(id);
    if (at >= 0) [...this.turns.values()].slice(at).forEach((turn) => turn.undone = true);
  }
}

function wasInterrupted({ type, texts, calls }: Turn): boolean {
  return calls.some(({ status }) => status === "cancelled") || (type === "info" && texts[0] === "Request cancelled.");
}
