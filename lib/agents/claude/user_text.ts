import { asArray, asObject, asText } from "../../core/json.ts";

/** What a text in the user's role really is. Claude Code puts much there that nobody typed. */
export type UserText =
  | { kind: "prompt"; text: string; gist?: string; isPlan?: boolean }
  /** A command typed after `!`. Its `output`, still in tags, usually comes in a record of its own. */
  | { kind: "shell"; command: string; output?: string }
  | { kind: "output"; output: string }
  | { kind: "notification"; text: string }
  /** `builtIn` is set for a built-in command: to the command as typed if it may hold a task, and else to "". */
  | { kind: "other"; builtIn?: string };

const GENERATED = new RegExp(
  "^(?:<(?:local-command-\\w+|system-reminder|[a-z-]+-hook|teammate-message|cross-session-message|agent-notification|" +
    "tick)[> ]|\\[Request interrupted by user|" +
    "This session is being continued from a previous conversation|Stop hook feedback:\\n|" +
    "\\w+ operation (?:feedback|blocked by hook):\\n|Operation stopped by hook|Unknown (?:slash command|skill): \\S+$|" +
    "Tool loaded\\.$)",
);

/** The tags of what the client, an editor, a host or a hook adds before or after a prompt. */
const ADDED_TAG = String.raw`system[-_](?:reminder|instruction)|ide_\w+|[a-z-]+-hook|local-command-caveat|` +
  "browser_instruction";
/** These are ordinary words, so they count only with the attribute that the editor gives them. */
const ADDED_WITH_ATTRIBUTE = '(?:terminal(?= name=")|browser(?= tabGroupId=")|context(?= ref="))';
const ADDED_OPENING = new RegExp(`^<(${ADDED_TAG}|${ADDED_WITH_ATTRIBUTE})[ >]`);

/** Older releases put this before the records of a built-in command, without a tag. */
const CAVEAT = /^Caveat: The messages below were generated.*?(?:asks you to\.|$)\s*/m;

/** Built-in commands whose argument is a task or a question, even if no answer follows. */
const TAKES_TASK =
  /^\/(?:goal|plan|ultraplan|btw|fork|subtask|background|bg|loop|batch|schedule|compact|autofix-pr|[\w-]*review)$/;
/** These never start a turn, though the model may go on with one after them. */
const TAKES_SETTING =
  /^\/(?:model|effort|fast|rename|add-dir|cd|resume|export|copy|theme|color|config|permissions|mcp|plugins?|output-style|login|tag)$/;
const SUBCOMMAND = /^(?:clear|stop|off|on|reset|none|cancel|open|share|status|list)?$/i;

const PLAN_OPENING = "Implement the following plan:";
const PLAN_ADVICE =
  /\n\nIf (?:you need specific details from before exiting plan mode|this plan can be broken down).*/g;
const SAYS_ONLY_PLAN =
  /^(?:(?:implementation )?plan\b\s*(?:[:–—-]\s*|$)|(?:context|overview|summary|goal|problem):?$)/i;

export function tagText(text: string, tag: string): string | undefined {
  const start = text.indexOf(`<${tag}>`);
  const end = text.indexOf(`</${tag}>`, start);
  return start >= 0 && end >= 0 ? text.slice(start + tag.length + 2, end) : undefined;
}

/** Removes the blocks that were added at either end. A block in the middle stays, since the user is quoting it. */
export function withoutAdded(text: string): string {
  let rest = text.trim();
  if (rest.startsWith("Caveat:")) rest = rest.replace(CAVEAT, "");
  for (let tag; (tag = ADDED_OPENING.exec(rest)?.[1]) && rest.includes(`</${tag}>`);) {
    rest = rest.slice(rest.indexOf(`</${tag}>`) + tag.length + 3).trimStart();
  }
  for (let tag; rest.endsWith(">") && (tag = /<\/([\w-]+)>$/.exec(rest.slice(-40))?.[1]);) {
    const start = rest.lastIndexOf(`<${tag}`);
    if (start < 0 || !ADDED_OPENING.test(rest.slice(start))) break;
    rest = rest.slice(0, start).trimEnd();
  }
  return rest;
}

/**
 * Classifies a message's content, which is a text or a list of blocks. Pass `typed` as true if the record says that a
 * person sent it; older records do not say.
 */
export function classifyContent(content: unknown, typed: boolean): UserText {
  const blocks = asArray(content).map(asObject);
  const texts = blocks.map((block) => withoutAdded(asText(block.text) ?? "")).filter(Boolean);
  const image = blocks.some((block) => block.type === "image") ? "[Image]" : "";
  return classifyText(withoutAdded(asText(content) ?? "") || texts.join("\n") || image, typed);
}

function classifyText(text: string, typed: boolean): UserText {
  if (!typed && /^<(?:task|bash)-notification>/.test(text)) return { kind: "notification", text };
  const shell = /^<bash-input>([^]*?)<\/bash-input>\s*(<bash-std[^]*)?$/.exec(text);
  if (shell) return { kind: "shell", command: shell[1], output: shell[2] };
  if (!typed && /^<bash-std(?:out|err)>/.test(text)) return { kind: "output", output: text };
  if (!typed && GENERATED.test(text)) return { kind: "other" };
  if (text.startsWith(`${PLAN_OPENING}\n`)) {
    return { kind: "prompt", text: text.replace(PLAN_ADVICE, ""), gist: headingOf(text), isPlan: true };
  }
  const command = slashCommand(text, typed);
  if (command) return command;
  const prompt = withoutWrappers(text).trim();
  return prompt ? { kind: "prompt", text: prompt } : { kind: "other" };
}

/** Undefined for a text that is no slash command. */
function slashCommand(text: string, typed: boolean): UserText | undefined {
  const name = /^<command-(?:message|name)>/.test(text) && tagText(text, "command-name")?.replace(/^\/?/, "/");
  if (!name) return undefined;
  const args = tagText(text, "command-args") ?? "";
  // A built-in's record starts with `<command-name>`, and a skill's with `<command-message>`.
  const isBuiltIn = !typed && text.startsWith("<command-name>");
  const command = `${name} ${args}`.trim();
  if (isBuiltIn && (TAKES_SETTING.test(name) || SUBCOMMAND.test(args.trim()))) return { kind: "other", builtIn: "" };
  return isBuiltIn && !TAKES_TASK.test(name) ? { kind: "other", builtIn: command } : { kind: "prompt", text: command };
}

/** Older releases wrap a note for the memory, typed after `#`, and a task for the background, typed after `&`. */
function withoutWrappers(text: string): string {
  return /^<(user-memory-input|background-task-input)>([^]*)<\/\1>$/.exec(text)?.[2] ??
    text.replace(/\n{0,2}<pasted_content id="[^"]{0,64}">\n?|\n?<\/pasted_content id="[^"]{0,64}">\n{0,2}/g, unwrap);
}

/** Removes a paste's wrapper without gluing the words on its two sides together. */
function unwrap(wrapper: string, at: number, text: string): string {
  return /\S\S/.test((text[at - 1] ?? "") + (text[at + wrapper.length] ?? "")) ? " " : "";
}

/** The first line of a plan that says what it is about. */
function headingOf(prompt: string): string | undefined {
  return prompt.split("\n", 12).slice(1).map((line) => line.replace(/^#+/, "").trim().replace(SAYS_ONLY_PLAN, ""))
    .find((line) => /[\p{L}\d]/u.test(line));
}
