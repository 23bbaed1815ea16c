import { asArray, asObject, asText } from "../../core/json.ts";

const SKILL = /^<skill name="([^"]+)" location="[^"]+">\n[^]*?\n<\/skill>(?:\n\n|$)/;
/** `pi @FILE` puts each file before the prompt: a text on lines of its own, or a note on an image. */
const LEADING_FILE = /<file name="([^"\n]+)">(?:\n[^]*?\n|[^<]*)<\/file>\n/gy;
const IMAGE_NOTES = /\n(?:\n\[Image(?:: original| converted| omitted)[^\n]*\])+$/;

/** The text of a message, whose content is a string or a list of blocks. */
export function textOf(content: unknown): string {
  return asText(content) ?? asArray(content).flatMap((block) => asText(asObject(block).text) ?? []).join("\n");
}

/** A prompt as the user typed it, without the skill or the files that Pi put in. */
export function typedText(content: unknown): string {
  return textOf(content).replace(LEADING_FILE, "@$1 ").replace(SKILL, "/skill:$1 ").replace(IMAGE_NOTES, "").trim();
}
