// Older releases wrote `ID.txt`, in which `user:` and `assistant:` each begin a message.
import { type JsonObject, parseObject } from "../../core/json.ts";

/** The messages of such a text, as the records of later releases. */
export function recordsInText(transcript: string): JsonObject[] {
  const messages = transcript.replaceAll("\r\n", "\n").split(/(?:^|\n\n)(?=(?:user|assistant):\n)/);
  return messages.map((message) => {
    const [, role, text = ""] = /^(user|assistant):\n([^]*)/.exec(message) ?? [];
    return { role, message: { content: role === "user" ? text : blocksIn(text) } };
  });
}

function blocksIn(text: string): JsonObject[] {
  return text.split(/^(?=\[(?:Thinking|Tool call|Tool result)\])/m).flatMap((part): JsonObject[] => {
    const [heading, name] = /^\[Tool call\] (\S+).*/.exec(part) ?? [];
    if (heading) return [{ name, input: argumentsIn(part.slice(heading.length)) }];
    // Nothing marks where thoughts end, so only their first line is left out.
    return [{ text: part.replace(/^\[(?:Thinking|Tool result)\].*/, "").trim() }];
  });
}

/** Each argument begins a line as `  name: value`. Texts go on over further lines, and lists are JSON. */
function argumentsIn(text: string): JsonObject {
  const fields = text.trimEnd().split(/\n {2}(?=[a-z_]+: )/).slice(1).map((field) => {
    const [name, value] = [field.slice(0, field.indexOf(":")), field.slice(field.indexOf(":") + 2)];
    const isStructured = ["todos", "questions", "merge"].includes(name);
    return [name, isStructured ? parseObject(`{"value":${value}}`)?.value : value];
  });
  return Object.fromEntries(fields);
}
