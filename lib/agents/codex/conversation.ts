import { asArray, asInteger, asObject, asText, type JsonObject } from "../../core/json.ts";
import { fingerprint } from "../../core/text.ts";
import type { Message } from "../events.ts";
import { type Agenda, agendaBefore, type FactsWithHistory, noteAgenda } from "../shared/agenda.ts";
import { dialogText } from "../shared/tool_texts.ts";
import type { Reading } from "../source.ts";
import { answersText, reviewText, secretQuestions } from "./dialogs.ts";
import type { Place } from "./place.ts";
import type { Thread } from "./thread.ts";
import { typedIn } from "./typed_text.ts";

interface State {
  messages: number;
  /**
   * How many of the parent's prompts a subagent's file repeats. They count only in numbering the copied replies, whose
   * keys must match the parent's.
   */
  parentsPrompts?: number;
  /** How many prompts have begun a turn, and the positions of the latest ones that were not undone. */
  turns: number;
  turnStarts: number[];
  /** The question that awaits its answer. */
  asked?: { call: string; secret: string[] };
  /** During a review, what the user asked for. Empty once that is emitted. */
  review?: string;
  /** The key of the last review's result, which a reply may repeat. */
  reviewKey?: string;
  /** The fingerprint of the current goal. */
  goal?: number;
  planTime?: number;
}

/** How many turns back a rollback is followed. */
const MOST_TURNS = 200;

/** Emits what the user and the agent said to each other, in messages and in dialogs, and what was undone. */
export class Conversation {
  readonly #state: State;

  constructor(private readonly reading: Reading, private readonly thread: Thread) {
    this.#state = (reading.state.conversation ??= { messages: 0, turns: 0, turnStarts: [] }) as State;
  }

  /** The position of records that have no ordinal. */
  get turns(): number {
    return this.#state.turns;
  }

  prompt(message: string, place: Place, { ordinal, hasImages, hasClientId }: PromptDetails): void {
    const state = this.#state;
    if (this.reading.facts.subagent) {
      if (keyedPart(message)) state.parentsPrompts = (state.parentsPrompts ?? 0) + 1;
      return;
    }
    const key = this.#numberedKey(keyedPart(message), place) ?? this.#extraKey(message, place);
    const { text, comments, gist, form, approvesPlan } = typedIn(message);
    const said = text || (hasImages && !comments ? "[Image]" : "");
    // Some releases record a review's prompt twice.
    if (!(said || comments) || state.review === "") return;
    state.review &&= "";
    const position = ordinal ?? state.turns + 1;
    state.turns++;
    if (state.turnStarts.push(position) > MOST_TURNS) state.turnStarts.shift();
    this.thread.prompted(Boolean(hasClientId));
    const at = { ...place, position };
    this.#emit("prompt", said, key, at, { gist, form });
    if (comments) this.#emit("prompt", comments, said ? `${key} comments` : key, at, { form: "correction" });
    if (form === "plan") state.planTime ??= place.time;
    if (approvesPlan && state.planTime) this.#changeAgenda({ approvedPlan: state.planTime }, position);
  }

  /**
   * Emits a reply. `asks` marks a question that the agent does not wait on, whose answer comes as an ordinary message.
   */
  reply(message: string, place: Place, asks: boolean = false): void {
    this.#reviewRequest(place);
    const text = message.trim();
    const key = this.#numberedKey(text, place);
    if (key && key !== this.#state.reviewKey) {
      this.#emit("reply", text, key, place, asks ? { form: "question" } : undefined);
    }
  }

  plan(item: JsonObject, place: Place): void {
    const text = asText(item.text)?.trim() ?? "";
    this.#state.planTime = place.time;
    this.#emit("reply", text, this.#extraKey(text, place), place, { form: "plan" });
  }

  asked(call: string, args: JsonObject, place: Place): void {
    this.#state.asked = { call, secret: secretQuestions(args) };
    this.#emit("reply", dialogText(args.questions), this.thread.keyOf(call), place, { form: "question" });
  }

  awaits(call: string): boolean {
    return this.#state.asked?.call === call;
  }

  answered(call: string, output: string, place: Place): void {
    const text = answersText(output, this.#state.asked!.secret);
    this.#state.asked = undefined;
    this.#emit("prompt", text, this.thread.keyOf(call), place, { form: "answer" });
  }

  /** Handles a call with which the agent sets its own to-do list or goal. Other tools are ignored. */
  planned(tool: string, { plan, objective }: JsonObject, { position }: Place): void {
    if (tool === "create_goal") this.#state.goal = fingerprint(asText(objective)?.trim() ?? "");
    if (tool !== "update_plan" || !Array.isArray(plan)) return;
    const open = asArray(plan).map(asObject).filter(({ status }) => status !== "completed");
    const todos = open.flatMap(({ step }) => asText(step) ?? []);
    this.#changeAgenda({ todos }, this.#state.turnStarts.at(-1) ?? position);
  }

  #changeAgenda(change: Agenda, turn: number): void {
    const facts: FactsWithHistory = Object.assign(this.reading.facts, change);
    noteAgenda(facts.agendas ??= [], turn, { todos: facts.todos, approvedPlan: facts.approvedPlan });
  }

  /** Codex records the whole goal again whenever its status or its cost changes. */
  goal({ objective, createdAt }: JsonObject, place: Place): void {
    const text = asText(objective)?.trim();
    if (!text || fingerprint(text) === this.#state.goal) return;
    const goal = this.#state.goal = fingerprint(text);
    const key = `goal ${asInteger(createdAt) ?? this.thread.ownerAt(place.time)} ${goal}`;
    this.#emit("prompt", `/goal ${text}`, key, place, { gist: text });
  }

  reviewBegan({ target, prompt }: JsonObject): void {
    this.#state.review = typedIn(asText(asObject(target).instructions ?? prompt) ?? "").text || "/review";
  }

  /** Older releases have no message for a review's request or result, only this record. */
  reviewEnded(result: unknown, place: Place): void {
    const state = this.#state;
    this.#reviewRequest(place);
    state.review = undefined;
    const text = reviewText(asObject(result));
    if (!text) return;
    state.reviewKey = this.#key(state.messages + 1, text, place);
    this.#emit("reply", text, state.reviewKey, place);
  }

  /** Emits the user's request for a review, unless a prompt has already given it. */
  #reviewRequest(place: Place): void {
    const { review } = this.#state;
    if (review) this.#emit("prompt", review, this.#extraKey(review, place), place);
    this.#state.review &&= "";
  }

  /** Undoes the last `turns` turns. Only older releases record this; newer ones continue in a new file. */
  rolledBack(turns: number): void {
    const state = this.#state;
    const [from] = turns > 0 ? state.turnStarts.splice(-turns) : [];
    if (from === undefined) return;
    this.reading.emit({ kind: "undo", from });
    const facts: FactsWithHistory = this.reading.facts;
    facts.agendas &&= facts.agendas.filter(([turn]) => turn < from);
    const { todos, approvedPlan } = agendaBefore(facts.agendas ?? [], from) ?? {};
    Object.assign(facts, { todos, approvedPlan });
    // What follows before the next prompt belongs to no undone turn.
    state.turns++;
  }

  /**
   * A message's key is made of its number and first words, since older messages have no id and a fork changes times.
   */
  #key(number: number | string, text: string, { time }: Place): string {
    return `${this.thread.ownerAt(time)} ${number} ${text.slice(0, 40)}`;
  }

  #numberedKey(text: string, place: Place): string | undefined {
    const skipped = this.thread.isCopyAt(place.time) ? this.#state.parentsPrompts ?? 0 : 0;
    return text ? this.#key(++this.#state.messages + skipped, text, place) : undefined;
  }

  /** The key of something that is not counted as a message, such as a plan. */
  #extraKey(text: string, place: Place): string {
    return this.#key(`${this.#state.messages}+`, String(fingerprint(text)), place);
  }

  #emit(kind: Message["kind"], text: string, key: string, { time, position }: Place, more?: Partial<Message>): void {
    const bySubagent = this.reading.facts.subagent;
    if (!text || (bySubagent && kind === "prompt")) return;
    this.reading.emit({ kind, time, position, key, text, bySubagent, ...more });
  }
}

export interface PromptDetails {
  ordinal?: number;
  /** A message with pictures counts even if it has no words. */
  hasImages?: boolean;
  hasClientId?: boolean;
}

/**
 * The part of a user message that its key is made of, or "" if the message is not numbered. Deletion lists hold these
 * keys, so this must not change even when `typedIn` does.
 */
function keyedPart(message: string): string {
  const request = message.startsWith("# ") ? /^## My request(?: for Codex)?:/m.exec(message) : null;
  const text = message.slice(request ? request.index + request[0].length : 0).trim();
  return /^<(?:user_instr|environment_context>)/.test(text) ? "" : text;
}
