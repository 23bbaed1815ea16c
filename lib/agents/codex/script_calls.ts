// In code mode, the model calls its tools from JavaScript. This finds those calls without running the code: it follows
// only literal values, constants and loops over lists.
import { asArray, isObject, type JsonObject } from "../../core/json.ts";
import { isQuote, stringOf, type Token, tokensOf } from "./script_tokens.ts";

export interface ScriptCall {
  tool: string;
  /** The call's argument. It, or any field of it, is undefined where the script computes the value. */
  input: unknown;
}

/** Limits on the work and memory that a script can cause. */
const MOST_STEPS = 100_000;
const MOST_DEPTH = 40;
const MOST_CALLS = 200;
const LONGEST_TEXT = 1_000_000;

/** The tool calls of a script, in the order in which they are written. */
export function callsInScript(script: string): ScriptCall[] {
  const walk = new ScriptWalk(tokensOf(script), new Map());
  walk.through(0, Infinity, 0);
  return walk.calls;
}

/** A value, and the index of the token after it. */
type Parsed = [value: unknown, next: number];

class ScriptWalk {
  readonly calls: ScriptCall[] = [];
  #steps = 0;

  constructor(private readonly tokens: Token[], private readonly names: Map<string, unknown>) {}

  through(from: number, until: number, depth: number): void {
    for (let at = from; at < Math.min(until, this.tokens.length); at++) {
      if (++this.#steps > MOST_STEPS || this.calls.length >= MOST_CALLS || depth > MOST_DEPTH) return;
      const text = this.#text(at);
      if (/^(?:const|let|var)$/.test(text) && this.#text(this.#after(at + 1)) === "=") {
        this.#bind(at + 1, this.#value(this.#after(at + 1) + 1, 0)[0]);
      } else if (text === "tools" && this.#text(at + 1) === "." && this.#text(at + 3) === "(") {
        this.calls.push({ tool: this.#text(at + 2), input: this.#value(at + 4, 0)[0] });
      } else if (text === "codex" && this.#text(at + 2) === "tool" && this.#text(at + 5) === ",") {
        this.calls.push({ tool: this.#text(at + 4).slice(1, -1), input: this.#value(at + 6, 0)[0] });
      } else at = (text === "for" ? this.#forLoop(at, depth) : this.#mapLoop(at, depth)) ?? at;
    }
  }

  /**
   * Follows `for (const NAME of LIST) BODY`. Returns the index of its last token, or undefined if it is no such loop.
   */
  #forLoop(at: number, depth: number): number | undefined {
    const [pattern, body] = [at + 3, this.#after(at + 1)];
    if (this.#text(this.#after(pattern)) !== "of") return undefined;
    let end = this.#after(body);
    if (this.#text(body) !== "{") {
      while (end < this.tokens.length && this.#text(end) !== ";") {
        end = this.#after(end);
      }
    }
    return this.#repeat(this.#value(this.#after(pattern) + 1, 0)[0], pattern, body, end, depth);
  }

  /** Follows `LIST.map(NAME => BODY)`. Returns the index of its last token, or undefined if it is no such loop. */
  #mapLoop(at: number, depth: number): number | undefined {
    const dot = this.#after(at);
    if (this.#text(dot) !== "." || !/^(?:map|forEach)$/.test(this.#text(dot + 1))) return undefined;
    const parameters = dot + (this.#text(dot + 3) === "async" ? 4 : 3);
    if (this.#text(at) === ")" || this.#text(this.#after(parameters)) !== "=>") return undefined;
    if (this.#text(at) === "(") this.through(at + 1, dot, depth + 1);
    const pattern = this.#text(parameters) === "(" ? parameters + 1 : parameters;
    return this.#repeat(this.#atom(at, 0)[0], pattern, this.#after(parameters), this.#after(dot + 2), depth);
  }

  #repeat(list: unknown, pattern: number, body: number, end: number, depth: number): number {
    for (const item of Array.isArray(list) ? list : [undefined]) {
      this.#bind(pattern, item);
      this.through(body, end, depth + 1);
    }
    return end - 1;
  }

  /** Gives a value to a name, or its parts to the names in `[a, b]` or `{ a, b }`. */
  #bind(pattern: number, value: unknown): void {
    const opening = this.#text(pattern);
    if (opening !== "[" && opening !== "{") return void this.names.set(opening, value);
    this.#entries(pattern).forEach((at, nth) => {
      const name = this.#text(at);
      this.names.set(name, opening === "[" ? asArray(value)[nth] : fieldOf(value, name));
    });
  }

  /** A value with what follows it: fields, `.join()`, `.trim()` and `+`. */
  #value(start: number, depth: number): Parsed {
    if (++this.#steps > MOST_STEPS || depth > MOST_DEPTH) return [undefined, start + 1];
    let [value, at] = this.#atom(start, depth);
    while (this.#text(at) === "." || this.#text(at) === "[") {
      const name = this.#text(at + 1);
      const isCall = this.#text(at) === "." && this.#text(at + 2) === "(";
      if (!isCall) value = fieldOf(value, name);
      else if (name === "join") value = joined(value, this.#value(at + 3, depth + 1)[0] ?? ",");
      else value = name === "trim" && typeof value === "string" ? value.trim() : undefined;
      at = isCall ? this.#after(at + 2) : this.#text(at) === "." ? at + 2 : this.#after(at);
    }
    if (this.#text(at) !== "+") return [/^[(?]$/.test(this.#text(at)) ? undefined : value, at];
    const [rest, next] = this.#value(at + 1, depth + 1);
    return [joined([value, rest], ""), next];
  }

  #atom(at: number, depth: number): Parsed {
    const isRaw = this.#text(at) === "String" && this.#text(at + 2) === "raw";
    const text = this.#text(isRaw ? at + 3 : at);
    if (isQuote(text[0])) return [stringOf(text, isRaw, (code) => this.#filling(code, depth)), at + (isRaw ? 4 : 1)];
    if (text === "[") return [this.#entries(at).map((item) => this.#value(item, depth + 1)[0]), this.#after(at)];
    if (text === "{") return [this.#object(at, depth), this.#after(at)];
    return [/^\d+$/.test(text) ? Number(text) : this.names.get(text), this.#after(at)];
  }

  #object(opening: number, depth: number): JsonObject {
    return Object.fromEntries(
      this.#entries(opening).flatMap((at) => {
        const name = this.#text(at);
        const [value] = this.#value(name === "..." ? at + 1 : this.#text(at + 1) === ":" ? at + 2 : at, depth + 1);
        if (name === "...") return isObject(value) ? Object.entries(value) : [];
        return [[isQuote(name[0]) ? name.slice(1, -1) : name, value]];
      }),
    );
  }

  #filling(code: string, depth: number): string | undefined {
    const text = joined([new ScriptWalk(tokensOf(code), this.names).#value(0, depth + 1)[0]], "");
    // A long substitution counts as many steps, so that nested templates cannot grow without limit.
    this.#steps += (text?.length ?? 0) / 10;
    return this.#steps > MOST_STEPS ? undefined : text;
  }

  /** Where each of the comma-separated entries between two brackets starts. */
  #entries(opening: number): number[] {
    const starts = [];
    const end = this.#after(opening) - 1;
    for (let at = opening + 1; at < end; at = this.#after(at)) {
      if (at === opening + 1 || this.#text(at - 1) === ",") starts.push(at);
    }
    return starts;
  }

  #text(at: number): string {
    return this.tokens[at]?.text ?? "";
  }

  /** The index after a token, or after the bracket that closes it. */
  #after(at: number): number {
    return (this.tokens[at]?.end ?? at) + 1;
  }
}

function fieldOf(value: unknown, name: string): unknown {
  return typeof value === "object" && value && Object.hasOwn(value, name) ? (value as JsonObject)[name] : undefined;
}

/** Undefined unless every part is known. */
function joined(parts: unknown, separator: unknown): string | undefined {
  if (!Array.isArray(parts) || !parts.every((part) => /^(?:string|number)$/.test(typeof part))) return undefined;
  const length = parts.reduce((sum, part) => sum + String(part).length + String(separator).length, 0);
  return length > LONGEST_TEXT ? undefined : parts.join(String(separator));
}
