import { asArray, asInteger, asObject, asText, type JsonObject } from "../../core/json.ts";
import { basename } from "../../core/paths.ts";
import type { Message, SessionEvent, Stamp } from "../events.ts";
import type { Reading } from "../source.ts";
import { eventsOfCall, type Returned, textOf } from "./tool_calls.ts";
import { modeOf, typedText } from "./typed_text.ts";

/** Errors, notices and what hooks have added. */
const OWN_ROLES: unknown[] = ["system", "status", "error"];

/** The events of a list of messages. */
export class Conversation {
  readonly events: SessionEvent[] = [];
  /** The mode of each prompt that began a turn. */
  readonly modes: string[] = [];
  /** The reply that ended the last turn in plan mode. */
  #plan?: Message;

  constructor(private readonly reading: Reading, private readonly messages: JsonObject[]) {
    const { facts, entry } = reading;
    const file = facts.subagent ? basename(entry.path) : "";
    let time = facts.began ?? 0;
    for (const [nth, message] of messages.entries()) {
      const { displayOnly, displayRole } = asObject(message.metadata);
      if (displayOnly || OWN_ROLES.includes(displayRole)) continue;
      const written = asInteger(message.ts);
      time = written ?? time;
      // Early releases gave a message no id.
      const name = asText(message.id) ?? `${facts.session} ${file} ${nth}`;
      const stamp = { time, key: `${name} ${written}` };
      if (message.role === "assistant") this.#assistant(message, stamp, nth);
      else if (message.role === "user" && !facts.subagent) this.#user(message, stamp);
    }
  }

  #user(message: JsonObject, stamp: Stamp): void {
    const words = textOf(message.content);
    const mode = modeOf(words);
    const isWithinTurn = asObject(message.metadata).userRunSpan === 0;
    // Reminders have no markup. Neither has the history with which an imported session begins.
    if (!mode && (!words || isWithinTurn || this.modes.length > 0)) return;
    if (mode && !isWithinTurn) this.modes.push(mode);
    // Going from plan mode to act mode is how a user accepts a plan.
    if (mode && mode !== "plan") this.#acceptPlan();
    const text = typedText(words) || blocksOf(message, "image").map(() => "[Image]").join(" ");
    if (text) this.events.push({ kind: "prompt", ...stamp, text });
  }

  #acceptPlan(): void {
    if (!this.#plan) return;
    this.#plan.form = "plan";
    this.reading.facts.approvedPlan = this.#plan.time;
    this.#plan = undefined;
  }

  #assistant(message: JsonObject, stamp: Stamp, at: number): void {
    const [text, calls] = [textOf(message.content), blocksOf(message, "tool_use")];
    if (message.metrics) this.events.push(modelCall(message, stamp));
    if (text) {
      const reply: Message = { kind: "reply", ...stamp, text, bySubagent: this.reading.facts.subagent };
      this.events.push(reply);
      if (this.modes.at(-1) === "plan" && calls.length === 0) this.#plan = reply;
    }
    calls.forEach((call, nth) => {
      const returned = this.#resultOf(call, at);
      this.events.push(...eventsOfCall(call, { ...stamp, key: `${stamp.key} ${nth}` }, returned, this.reading));
    });
  }

  /** Some providers number their calls anew in each reply, so only the results before the next reply count. */
  #resultOf({ id }: JsonObject, at: number): Returned | undefined {
    let next = at + 1;
    for (; this.messages[next]?.role === "user"; next++) {
      const block = blocksOf(this.messages[next], "tool_result").find(({ tool_use_id }) => tool_use_id === id);
      if (block) return { block, time: asInteger(this.messages[next].ts) };
    }
    // If the conversation has gone on, the result was lost in a crash.
    return next < this.messages.length ? { block: {} } : undefined;
  }
}

function blocksOf({ content }: JsonObject, wanted: string): JsonObject[] {
  return asArray(content).map(asObject).filter(({ type }) => type === wanted);
}

/** `inputTokens` includes those that were read from the cache or written to it. */
function modelCall({ metrics, modelInfo, modelId }: JsonObject, stamp: Stamp): SessionEvent {
  const [total, output, cacheRead, cacheWrite] = ["input", "output", "cacheRead", "cacheWrite"]
    .map((name) => asInteger(asObject(metrics)[`${name}Tokens`]));
  const input = total && Math.max(0, total - (cacheRead ?? 0) - (cacheWrite ?? 0));
  const model = asText(asObject(modelInfo).id) ?? asText(modelId) ?? "";
  return { kind: "call", ...stamp, model, input, output, cacheRead, cacheWrite };
}
