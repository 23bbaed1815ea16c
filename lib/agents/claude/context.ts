import { asObject, asText, asTime, type JsonObject } from "../../core/json.ts";
import { portable } from "../../core/paths.ts";
import type { Message } from "../events.ts";
import type { Reading } from "../source.ts";
import { followFolder } from "./directory.ts";

/** When and where in the file something happened, and what identifies it. */
export interface Stamp {
  time: number;
  key: string;
  position: number;
}

interface State {
  lastTime: number;
  /** The number of the current turn, which is the position of all its events. */
  turn: number;
}

/** What all parts of the reader share during one pass over a transcript. */
export class Context {
  readonly state: State;

  constructor(readonly reading: Reading) {
    this.state = this.memory("context", { lastTime: 0, turn: 0 });
  }

  /** Returns a part's state, which is saved between passes over the file. It starts as `initial`. */
  memory<Memory extends object>(name: string, initial: Memory): Memory {
    return (this.reading.state[name] ??= initial) as Memory;
  }

  /** Updates the session's facts, such as its directory and branch, from a record. Returns the record's stamp. */
  observe(record: JsonObject): Stamp {
    const { facts, entry } = this.reading;
    const time = this.state.lastTime = asTime(record.timestamp) ?? this.state.lastTime;
    // Older releases put subagents beside their parents, where only the records name the session.
    facts.session ??= asText(record.sessionId);
    facts.began ??= time;
    if (record.cwd !== facts.dir) followFolder(this.reading, cwdOf(record));
    if (typeof record.gitBranch === "string" && record.isSidechain !== true) {
      facts.branch = record.gitBranch === "HEAD" ? undefined : asText(record.gitBranch);
    }
    const origin = asText(asObject(record.forkedFrom).sessionId ?? record.requestSessionId ?? record.sessionId);
    if (origin && origin !== facts.session && !facts.forkedFrom?.includes(origin)) {
      facts.forkedFrom = [...facts.forkedFrom ?? [], origin];
    }
    return { time, key: `${asText(record.uuid) ?? entry.path} ${time}`, position: this.state.turn };
  }

  /** Emits one of several messages in a record, and returns its time. `part` must differ for each of them. */
  say(
    record: JsonObject,
    part: string | number,
    { kind, text, form }: Pick<Message, "kind" | "text" | "form">,
  ): number {
    const { time, key, position } = this.observe(record);
    const bySubagent = kind === "reply" ? this.isSubagent(record) : undefined;
    this.reading.emit({ kind, time, key: `${key} ${part}`, position, text, form, bySubagent });
    return time;
  }

  isSubagent(record: JsonObject): boolean {
    return record.isSidechain === true || this.reading.facts.subagent === true;
  }
}

export function cwdOf(record: JsonObject): string | undefined {
  return portable(asText(record.cwd) ?? "") || undefined;
}

/** Whether the record names the release that wrote it, and that is at least 2.1.`patch`. */
export function isSince21(record: JsonObject, patch: number): boolean {
  const [major, minor, third] = (asText(record.version) ?? "0").split(".").map((part) => parseInt(part));
  return (major - 2 || minor - 1 || third - patch) >= 0;
}
