// Text typed during a turn waits in a queue. It leaves by `dequeue` to become the next prompt, by `remove` to join the
// running turn, or by `popAll` to go back to the input box. Up to 2.1.91, only `dequeue` is followed by a user record.
import { asText, asTime, type JsonObject } from "../../core/json.ts";
import { fingerprint } from "../../core/text.ts";
import type { Context } from "./context.ts";
import type { UserText } from "./user_text.ts";

const MOST_WAITING = 20;

interface Queued {
  text: string;
  time: number;
}

interface State {
  waiting: Queued[];
  /** These joined the turn at `since`. Each is emitted with the model's next answer, unless its own record comes first. */
  joined: (Queued & { since: number })[];
  wasDequeued?: boolean;
}

export class Queue {
  readonly #state: State;

  constructor(private readonly context: Context) {
    this.#state = context.memory<State>("queue", { waiting: [], joined: [] });
  }

  get awaitsAnswer(): boolean {
    return this.#state.joined.length > 0;
  }

  operation(record: JsonObject, said: UserText): void {
    const { waiting, joined } = this.#state;
    const time = asTime(record.timestamp) ?? this.context.state.lastTime;
    const text = said.kind === "prompt" ? said.text : undefined;
    if (record.operation === "dequeue") this.#state.wasDequeued = true;
    if (record.content && !text) return;

    // An operation without a text means the oldest one. Slash commands never join a turn: they wait for its end.
    const take = (isMeant: (queued: Queued) => boolean): Queued[] => {
      const at = waiting.findIndex(text ? (queued) => queued.text === text : isMeant);
      return at < 0 ? [] : waiting.splice(at, 1);
    };
    switch (record.reason === "pulled_back" ? "popOne" : record.operation) {
      case "enqueue":
        if (text && waiting.push({ text, time }) > MOST_WAITING) waiting.shift();
        return;
      case "dequeue":
        return void take(() => true);
      case "remove": {
        const removed = take((queued) => !queued.text.startsWith("/"));
        // Releases that give a reason also write a record for the delivered text, so it need not be kept here.
        if (!asText(record.reason)) joined.push(...removed.map((queued) => ({ ...queued, since: time })));
        return;
      }
      case "popOne":
        return this.#emit(take((queued) => queued === waiting.at(-1)), true);
      case "popAll":
        return this.#emit(text ? take(() => true) : waiting.splice(0), true);
    }
  }

  /** Forgets a queued text that now has a record of its own, so that it is not emitted twice. */
  delivered(text: string): void {
    for (const list of [this.#state.joined, this.#state.waiting]) {
      const at = list.findIndex((queued) => queued.text === text);
      if (at >= 0) return void list.splice(at, 1);
    }
  }

  /**
   * Emits the texts that joined the turn, once the model answers. The times are compared because queue records are
   * written at once and messages later, so an answer can be older than the line before it.
   */
  answered(record: JsonObject): void {
    const { joined } = this.#state;
    if (joined.length > 0 && (asTime(record.timestamp) ?? Infinity) >= joined[0].since) this.#emit(joined.splice(0));
  }

  /**
   * Call this when a turn begins. If it did not come from the queue, what waited there was lost, as when the client
   * closed.
   */
  turnEnded(next: JsonObject): void {
    const state = this.#state;
    const began = asTime(next.timestamp) ?? Infinity;
    const takeEarlier = (list: Queued[]): Queued[] => list.splice(0, list.filter(({ time }) => time < began).length);
    this.#emit(takeEarlier(state.joined));
    if (!state.wasDequeued) this.#emit(takeEarlier(state.waiting), true);
    state.wasDequeued = false;
  }

  #emit(queued: Queued[], undone?: boolean): void {
    for (const { text, time } of queued) {
      // A bare slash command is no task, and a queued one may be a built-in.
      if (/^\/\S+$/.test(text)) continue;
      const key = `queued ${time} ${fingerprint(text)}`;
      this.context.reading.emit({ kind: "prompt", time, key, position: this.context.state.turn, text, undone });
    }
  }
}
