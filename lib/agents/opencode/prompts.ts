// Separates what the user typed from what opencode put around it.
import { asObject, asText, type JsonObject } from "../../core/json.ts";
import { basename, portable } from "../../core/paths.ts";

/** opencode stores a slash command as its template. These are the built-in ones, with the place of the user's words. */
const TEMPLATES: [name: string, template: RegExp][] = [
  ["init", /^Create or update `AGENTS\.md` for this repository\.\n.*?\(honor these\):\n(.*?)\n*## How to investigate/s],
  ["init", /^Please analyze this codebase and create an AGENTS\.md file containing:\n.*?improve it[^\n]*(.*)/s],
  ["review", /^You are a code reviewer\. Your job is to review code changes.*?\nInput: (.*?)\n+---\n+## Determining/s],
  ["schedule", /^Manage scheduled prompts for this session\.\n+Request: (.*?)\n+Use the schedule tools/s],
];
const SKILL_END = /\nBase directory for this skill: (.+)\nRelative paths in this skill .* base directory\.([^]*)/;
const REMINDER =
  /^<system-reminder>.*?<\/system-reminder>|<system-reminder>(?:(?!<system-reminder>).)*<\/system-reminder>$/gs;
/** How the desktop and web apps pass on a comment that the user wrote beside a file or a change. */
const COMMENT = /^The user made the following comment regarding (?:this file|lines? [\w ]+?) of (.+?): /m;

/** The user's own words in a message of theirs. */
export function typedText({ text, metadata }: JsonObject): string {
  const { displayText, schedule } = asObject(metadata);
  if (schedule) return "";
  const sent = (typeof displayText === "string" ? displayText : asText(text) ?? "").trim().replace(REMINDER, "").trim();
  const [, skillFolder, task] = SKILL_END.exec(sent) ?? [];
  if (skillFolder) return slashCommand(basename(portable(skillFolder)), task);
  const [name, template] = TEMPLATES.find(([, template]) => template.test(sent)) ?? [];
  return name ? slashCommand(name, template!.exec(sent)![1]) : sent;
}

function slashCommand(name: string, task: string): string {
  return `/${name} ${task.trim()}`.trim();
}

/** The review comments in a text, each after the name of its file. */
export function commentsIn(text: string): string[] {
  const [, ...pieces] = text.split(COMMENT);
  return pieces.flatMap((path, nth) => nth % 2 === 0 ? [`${path}: ${pieces[nth + 1].trim()}`] : []);
}

/** `opencode run` puts quotes around each argument that has a space. */
export function unquoted(text: string): string {
  return text.replace(
    /(?<=^| )"((?:\\"|[^"])*)"(?=\s|$)/g,
    (quoted, inner: string) => inner.includes(" ") ? inner.replaceAll('\\"', '"') : quoted,
  );
}

/** The only sign of `opencode run` in version 2 is a prompt that starts as one quoted argument and is not typed on. */
export function isFromRun({ text, agents }: JsonObject): boolean {
  // The terminal interface always sends a list of agents.
  return agents === undefined && /^"(?=[^"]* )(?:\\"|[^"])*"(?:\n|$)/.test(asText(text) ?? "");
}
