import { asArray, asObject, asText } from "../../core/json.ts";

/** Matches the start of the messages that the client itself writes in the user's role. */
const GENERATED = new RegExp(`^(?:${
  [
    "<session_context>",
    "<state_snapshot>",
    "This is the Gemini CLI\\. We are setting up",
    "Here is (?:a summary of changes in )?the user's editor context",
    "Background execution update:\\n",
    "\\[System: ",
    "System: (?:Potential loop|Please cont)",
    "Please continue\\.$",
  ].join("|")
})`);
const HOOK_CONTEXT = /^\s*<hook_context>[^]*?<\/hook_context>|\n\n<hook_context>[^]*<\/hook_context>\s*$/g;
const REFERENCED = /\n--- Content from referenced (?:files|context) ---/;
const STEERING = /^User (?:steering update|hints):\n<user_input>\n([^]*)\n<\/user_input>/;
const INIT_TASK = "You are an AI agent that brings the power of Gemini directly into the terminal.";

/** The texts in a message's content, which is a string, a part or a list of parts. */
export function textsOf(content: unknown): string[] {
  return asArray([content].flat()).flatMap((part) => {
    const { text, thought } = asObject(part);
    return asText(part) ?? (thought ? undefined : asText(text)) ?? [];
  });
}

/** What the user typed, without what hooks, editors, `@file` and the client itself put in the user's role. */
export function typedText(texts: string[]): string | undefined {
  const whole = texts.map((text) => text.replace(HOOK_CONTEXT, "")).join("");
  const typed = whole.split(REFERENCED, 1)[0].trim();
  if (typed.startsWith(INIT_TASK)) return "/init";
  return GENERATED.test(typed) ? undefined : asText(STEERING.exec(typed)?.[1] ?? typed);
}
