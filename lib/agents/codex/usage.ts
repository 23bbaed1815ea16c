import { asInteger, asObject, asText, isObject, type JsonObject } from "../../core/json.ts";
import type { Reading } from "../source.ts";
import type { Place } from "./place.ts";
import type { Thread } from "./thread.ts";

interface State {
  model?: string;
  /** The turn of the last call, and how many calls it has had. */
  turn?: string;
  callsInTurn?: number;
  /** The running total of the last `token_count`. */
  total?: Tokens;
  /** The next `token_count` repeats a call that a `token_usage_record` has already given. */
  isCounted?: boolean;
  /** The model has written something in this file. */
  hasAnswered?: boolean;
}

/** As Codex counts them: `input` includes both kinds of cached tokens. */
type Tokens = [input: number, output: number, cacheRead: number, cacheWrite: number];

const FIELDS = ["input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens"];

function tokensOf(usage: unknown): Tokens | undefined {
  return isObject(usage) ? FIELDS.map((field) => asInteger(usage[field]) ?? 0) as Tokens : undefined;
}

/**
 * Emits each model call once. Codex repeats its counts, and forks and subagents copy them with new times. So a call is
 * identified by its turn, or by the running total in releases without turn ids.
 */
export class UsageTracker {
  readonly #state: State;

  constructor(private readonly reading: Reading, private readonly thread: Thread) {
    this.#state = (reading.state.usage ??= {}) as State;
  }

  /** Takes the turn and the model from a record that names either. */
  context(payload: JsonObject): void {
    this.#state.model = asText(payload.model) ?? this.#state.model;
    this.thread.inTurn(payload);
  }

  answered(): void {
    this.#state.hasAnswered = true;
  }

  /** A `token_usage_record`, which recent releases write for each response. */
  recorded(payload: JsonObject, place: Place): void {
    const tokens = tokensOf(payload.usage);
    if (!tokens) return;
    this.context(payload);
    this.#state.isCounted = true;
    this.#emit(tokens, asText(payload.response_id) ?? `${this.reading.facts.session} ${place.time}`, place);
  }

  /** A `token_count` event. */
  counted(payload: JsonObject, place: Place): void {
    const state = this.#state;
    const info = asObject(payload.info);
    const last = tokensOf(info.last_token_usage);
    const total = tokensOf(info.total_token_usage) ?? last;
    const before = state.total;
    if (!total || before?.every((count, at) => count === total[at])) return;
    state.total = total;
    if (state.isCounted) return void (state.isCounted = false);
    // A fork or rewind that refers to its history in another file may begin by repeating that file's last count.
    if (!before && !state.hasAnswered && this.reading.facts.replacesFrom !== undefined) return;
    const tokens = last ?? total.map((count, at) => Math.max(0, count - (before?.[at] ?? 0))) as Tokens;
    this.context(info);
    if (tokens.some(Boolean)) this.#emit(tokens, `${this.thread.familyAt(place.time)} ${total[0]} ${total[1]}`, place);
  }

  #emit([input, output, cacheRead, cacheWrite]: Tokens, keyWithoutTurn: string, { time, position }: Place): void {
    const state = this.#state;
    const { turn } = this.thread.state;
    state.callsInTurn = turn === state.turn ? (state.callsInTurn ?? 0) + 1 : 1;
    state.turn = turn;
    this.reading.emit({
      kind: "call",
      time,
      position,
      key: state.turn ? `${state.turn} ${state.callsInTurn}` : keyWithoutTurn,
      model: state.model ?? "",
      input: Math.max(0, input - cacheRead - cacheWrite),
      output,
      cacheRead,
      cacheWrite,
    });
  }
}
