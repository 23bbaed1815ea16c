// Texts that the tools of several agents have in common.
import { asArray, asObject, asText } from "../../core/json.ts";

const CLOSED_STATUSES: unknown[] = ["completed", "done", "cancelled"];

/** A question with its choices as a list. A choice is a text, or has a `label` and perhaps a `description`. */
export function questionText(question: unknown, choices?: unknown): string {
  const items = asArray(choices).flatMap((choice) => {
    const { label, description } = asObject(choice);
    return asText([asText(choice) ?? asText(label), asText(description)].filter(Boolean).join(": ")) ?? [];
  });
  return [asText(question) ?? [], ...items.map((item) => `- ${item}`)].flat().join("\n");
}

/** The questions of one dialog. Each has a `question`, a `prompt` or a `title`, and perhaps `options`. */
export function dialogText(questions: unknown): string {
  return asArray(questions).map(asObject)
    .map(({ question, prompt, title, options }) => questionText(question ?? prompt ?? title, options)).join("\n\n")
    .trim();
}

/** The items of a to-do list that are still to be done. Each has a `status`, and a text under one of three names. */
export function openTodos(todos: unknown): string[] {
  return asArray(todos).map(asObject).filter(({ status }) => !CLOSED_STATUSES.includes(status))
    .flatMap(({ description, content, title }) => asText(description ?? content ?? title) ?? []);
}

/** The items of a Markdown checklist that are not ticked. `[/]` is one in progress. */
export function uncheckedItems(markdown: string): string[] {
  return Array.from(markdown.matchAll(/^[ \t]*[-*] `?\[[ /]\]`? +(.+)/gm), ([, item]) => item.split("<!--")[0].trim());
}

/** A unified diff of one file, without the lines before its first hunk. */
export function hunksIn(diff: unknown): string | undefined {
  return /^@@[^]*/m.exec(asText(diff) ?? "")?.[0].replace(/\n+$/, "");
}

/** True for a directory on Windows, where an agent with one shell tool runs PowerShell or cmd. */
export function isOnWindows(dir: string | undefined): boolean {
  return dir ? /^(?:[A-Za-z]:|\\\\)/.test(dir) : Deno.build.os === "windows";
}

/** The text of an element in a notice that an agent writes as XML. */
export function xmlText(escaped: string): string {
  const characters: Record<string, string> = { lt: "<", gt: ">", amp: "&", quot: '"', apos: "'" };
  return escaped.replace(/&(lt|gt|amp|quot|apos);/g, (_, name) => characters[name]);
}
