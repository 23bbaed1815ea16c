import { asArray, asObject, asText, isObject, type JsonObject, parseObject } from "../../core/json.ts";
import { documentText } from "../shared/document.ts";
import { HAS_CONTENT, type Reading } from "../source.ts";

/** How a message ends in Cline's indented JSON. Nothing else after the start of the list is indented just so. */
const MESSAGE_END = "\n    }";

/**
 * A transcript's messages, and the system prompt of its last turn. Cline writes the file in place, so a reader can find
 * it cut short, and a crash can leave it so. The whole messages are given then.
 */
export async function readMessages(reading: Reading): Promise<{ messages: JsonObject[]; instructions?: string }> {
  const text = await documentText(reading);
  // Early releases wrote the bare list.
  let document = parseObject(/^\s*\[/.test(text) ? `{"messages":${text}}` : text);
  if (!document && text.trim()) {
    reading.skipped++;
    document = parseObject(`${text.slice(0, text.lastIndexOf(MESSAGE_END))}}]}`);
  }
  const { messages, system_prompt } = asObject(document);
  if (document && !Array.isArray(messages)) reading.substance = HAS_CONTENT;
  return { messages: asArray(messages).filter(isObject), instructions: asText(system_prompt) };
}
