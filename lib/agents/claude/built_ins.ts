import type { JsonObject } from "../../core/json.ts";
import type { Context } from "./context.ts";
import type { UserText } from "./user_text.ts";

interface Held {
  record: JsonObject;
  text: string;
}

/** A built-in command's record does not tell whether its argument is a task. It is one if the model answers it. */
export class BuiltIns {
  readonly #state: { held?: Held };

  constructor(context: Context) {
    this.#state = context.memory("builtIns", {});
  }

  get awaitsAnswer(): boolean {
    return this.#state.held !== undefined;
  }

  /** Pass every record in the user's role to this, except tool results. */
  follow({ message: _message, ...record }: JsonObject, said: UserText): void {
    if (said.kind !== "other") this.#state.held = undefined;
    else if (said.builtIn !== undefined) this.#state.held = said.builtIn ? { record, text: said.builtIn } : undefined;
  }

  /** Call this when the model answers. Returns the built-in command that it answered, if there was one. */
  answered(): Held | undefined {
    const { held } = this.#state;
    this.#state.held = undefined;
    return held;
  }
}
