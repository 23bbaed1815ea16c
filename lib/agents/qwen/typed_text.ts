import { asArray, asObject, asText } from "../../core/json.ts";

const ADDED = /^\s*<(system-reminder|qwen:[\w-]+)>[^]*?<\/\1>/;
const REFERENCED = /\n--- Content from referenced (?:files|context) ---/;
const PASTE_PLACEHOLDER = /\[Pasted Content \d+ chars\]/;
const PASTE = /<clipboard-paste>\n([^]*?)\n<\/clipboard-paste>/g;
const ESCAPE = /\\(.)/g;
const PASTE_ADVICE = /\nEach block delimited by <clipboard-paste> markers[^]*?as a single backslash\./;

/** The texts of a message, without the model's reasoning. */
export function textsOf(message: unknown): string[] {
  return asArray(asObject(message).parts).map(asObject).flatMap(({ text, thought }) => !thought && asText(text) || []);
}

/**
 * What the user typed. `shown` is the prompt as the screen showed it, before a command, a skill or a file was put in.
 * Older releases do not record that, and it has only a placeholder for a long paste.
 */
export function typedText(shown: unknown, sent: string[]): string | undefined {
  const typed = asText(shown)?.trim();
  if (typed && !PASTE_PLACEHOLDER.test(typed)) return typed;
  const whole = sent.map(withoutAdded).join("").split(REFERENCED, 1)[0].replace(PASTE_ADVICE, "");
  return asText(whole.replace(PASTE, (_, pasted) => pasted.replace(ESCAPE, "$1")).trim());
}

function withoutAdded(text: string): string {
  while (ADDED.test(text)) text = text.replace(ADDED, "");
  return text;
}
