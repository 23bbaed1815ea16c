// A transcript is a log of edits to a list of messages. Replaying it gives what was said and not taken back.
import { asArray, asObject, asText, asTime, type JsonObject } from "../../core/json.ts";
import { textsOf } from "./text.ts";

export interface Turn {
  type: unknown;
  time: number | undefined;
  texts: string[];
  /** What the screen showed, where that differs from what the model got. */
  shown: string[];
  calls: JsonObject[];
  /** Written by compaction: the summary, or a repeat of a recent message. */
  isRecap?: boolean;
}

const WORKSPACE = /Workspace Directories:\*\*\n +- (.+)/;
const COMPACTION_REPLY = "Got it. Thanks for the additional context!";

export class Replay {
  readonly routine: RegExp = /"projectHash"|"\$set"|<session_context>|"type":"(?:info|error|warning)"/;
  /** Messages were taken back, which may have left none. */
  hasUndone: boolean = false;
  readonly header: JsonObject = {};
  readonly turns: Map<string, Turn> = new Map();
  /** The directories that the model was told of. The message that names them is often removed later. */
  readonly workspaces: Set<string> = new Set();

  record(record: JsonObject): void {
    if (typeof record.$rewindTo === "string") this.#rewind(record.$rewindTo);
    else if (record.$patch) this.#patch(asObject(record.$patch));
    else if (typeof record.id === "string") this.#put(record);
    else this.#set(asObject(record.$set ?? record));
  }

  #put({ id, type, timestamp, content, displayContent, toolCalls }: JsonObject): void {
    if (typeof id !== "string") return;
    const before = this.turns.get(id);
    const texts = textsOf(content);
    const workspace = texts[0]?.startsWith("<session_context>") && WORKSPACE.exec(texts[0])?.[1];
    if (workspace) this.workspaces.add(workspace);
    const shown = textsOf(displayContent);
    // The screen's rendering of a result is most of a transcript.
    const calls = asArray(toolCalls).map((call) => ({ ...asObject(call), resultDisplay: undefined }));
    this.turns.set(id, {
      ...before,
      type,
      time: before?.time ?? asTime(timestamp),
      texts,
      shown: shown.length > 0 ? shown : before?.shown ?? [],
      calls: calls.length > 0 ? calls : before?.calls ?? [],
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
      if (turn && content !== undefined) turn.texts = textsOf(content);
    }
    this.#remove(asArray(patch.removeIds));
  }

  /** Compaction removes messages from the model's memory, not from ours. And a removed command has still run. */
  #remove(ids: unknown[]): void {
    if (ids.length === 0) return;
    this.hasUndone = true;
    const turns = [...this.turns.values()];
    const reply = turns.findIndex(({ type, texts, isRecap }) =>
      type === "gemini" && !isRecap && texts[0] === COMPACTION_REPLY
    );
    if (reply > 0) return turns.slice(reply - 1).forEach((turn) => turn.isRecap = true);
    for (const id of ids) Object.assign(this.turns.get(asText(id) ?? "") ?? {}, { texts: [], shown: [] });
  }

  #rewind(id: string): void {
    this.hasUndone = true;
    const ids = [...this.turns.keys()];
    if (this.turns.has(id)) { for (const later of ids.slice(ids.indexOf(id))) this.turns.delete(later); }
  }
}
