import { asArray, asObject, asText, type JsonObject } from "../../core/json.ts";

/** A part that only names an attached file, or holds one that an editor attached. */
const ATTACHMENT = /^\s*<(image|video|audio|file) [^>]*path="[^>]*>(?:<\/\1>)?\s*$|^<resource uri="[^]*<\/resource>$/;
const FILE_MENTION = /^<resource_link uri="[^"]*" name="([^"]*)" \/>$/;
/** Notes for the model, such as that an image was made smaller. */
const NOTE = /^\s*<(system|system-reminder|hook_result|notification)\b[^>]*>[^]*?<\/\1>/;
const IMPORTED = /^<system>\nThe user imported the conversation below/;
const INIT = /^You are a software engineering expert with many years of programming experience\. Please explore the/;

/** The text of a message or result, which is a string or a list of parts. */
export function textIn(content: unknown): string {
  return asText(content) ?? asArray(content).map((part) => asText(asObject(part).text) ?? "").join("");
}

/** True for a message that the user sent, by typing or with a slash command. Each is a step for `/undo`. */
export function isUsers({ kind, trigger }: JsonObject): boolean {
  return (kind ?? "user") === "user" || trigger === "user-slash";
}

/** What the user typed, without what Kimi, a skill or a hook added. */
export function typedText(content: unknown, origin: JsonObject = {}): string {
  const { skillName, skillArgs, pluginId, commandName, commandArgs } = origin;
  if (skillName) return `/skill:${skillName} ${skillArgs ?? ""}`.trim();
  if (commandName) return `/${pluginId}:${commandName} ${commandArgs ?? ""}`.trim();
  const parts = typeof content === "string" ? [{ text: content }] : asArray(content);
  const text = parts.map(asObject).map(typedPart).filter(Boolean).join("\n");
  return INIT.test(text) ? "/init" : text;
}

function typedPart({ text: value, meta }: JsonObject): string {
  const text = asText(value) ?? "";
  if (asObject(meta).source || ATTACHMENT.test(text) || IMPORTED.test(text)) return "";
  return text.replace(NOTE, "").replace(FILE_MENTION, "@$1").trim();
}
