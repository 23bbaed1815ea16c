/** What a text in the user's role really is. Claude Code puts much there that nobody typed. */
export type UserText =
  | { kind: "prompt"; text: string }
  | { kind: "shell"; command: string }
  | { kind: "notification"; text: string }
  | { kind: "other" };

const GENERATED = new RegExp(
  "^(?:<(?:command-name|local-command-\\w+|bash-std(?:out|err)|system-reminder|user-memory-input|" +
    "user-prompt-submit-hook|teammate-message)[> ]|\\[Request interrupted by user|" +
    "Caveat: The messages below were generated|This session is being continued from a previous conversation)",
);

/** Blocks that the client or an editor adds beside a prompt. */
export const ADDED_BLOCK: RegExp = /^<(system-reminder|ide_opened_file|ide_selection|ide_diagnostics)>[^]*<\/\1>\s*$/;

export function tagText(text: string, tag: string): string | undefined {
  const start = text.indexOf(`<${tag}>`);
  const end = text.indexOf(`</${tag}>`, start);
  return start >= 0 && end >= 0 ? text.slice(start + tag.length + 2, end) : undefined;
}

/** `typed` is true when the record itself says that a person sent it; older records do not say. */
export function classifyUserText(text: string, typed: boolean): UserText {
  if (!typed && text.startsWith("<task-notification>")) return { kind: "notification", text };
  const shell = /^<bash-input>([^]*)<\/bash-input>\s*$/.exec(text);
  if (shell) return { kind: "shell", command: shell[1] };
  if (!typed && GENERATED.test(text)) return { kind: "other" };

  const skill = /^<command-(?:message|name)>/.test(text) && tagText(text, "command-name");
  const prompt = skill
    ? `/${skill.replace(/^\//, "")} ${tagText(text, "command-args") ?? ""}`
    : text.replace(/\n{0,2}<pasted_content id="[^"]{0,64}">\n?|\n?<\/pasted_content id="[^"]{0,64}">\n{0,2}/g, unwrap);
  return prompt.trim() ? { kind: "prompt", text: prompt.trim() } : { kind: "other" };
}

/** Removes a paste's wrapper without gluing the words on its two sides together. */
function unwrap(wrapper: string, at: number, text: string): string {
  return /\S\S/.test((text[at - 1] ?? "") + (text[at + wrapper.length] ?? "")) ? " " : "";
}
