// Editors such as Zed and unattended programs use the same SDK, and nothing in a record tells them apart.
import { asObject, asText, type JsonObject } from "../../core/json.ts";
import { isToolsOwn } from "../shared/observers.ts";
import type { Context } from "./context.ts";

const OBSERVER_PROMPT = /<observed_from_primary_session>|^Hello memory agent|^You are a Claude-Mem/;

interface State {
  /** Prompts that came through an SDK library, rather than `claude -p`. */
  hosted: number;
  isObserver?: boolean;
}

/** Decides whether a session is scripted. */
export class Audience {
  readonly #state: State;

  constructor(private readonly context: Context) {
    this.#state = context.memory<State>("audience", { hosted: 0 });
  }

  prompt(record: JsonObject, text: string): void {
    const { facts } = this.context.reading;
    const entrypoint = asText(record.entrypoint) ?? asText(record.promptSource) ?? "";
    if (!entrypoint.startsWith("sdk")) facts.headless = false;
    facts.headless ??= true;
    if (!facts.headless || !entrypoint.startsWith("sdk-") || entrypoint === "sdk-cli") return;
    this.#state.isObserver ||= OBSERVER_PROMPT.test(text) || isToolsOwn(facts.dir ?? "");
    if (++this.#state.hosted > 1 || asObject(record.origin).kind === "human") this.sawPerson();
  }

  /** Call this when a person has continued the conversation or answered a dialog. */
  sawPerson(): void {
    const { hosted, isObserver } = this.#state;
    if (hosted > 0 && !isObserver) this.context.reading.facts.headless = false;
  }
}
