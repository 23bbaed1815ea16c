import { asArray, asObject, asText, type JsonObject } from "../../core/json.ts";
import { diffOf } from "../shared/diff.ts";

/** The change that a call of `write` or `edit` asks for. Older releases take one replacement instead of a list. */
export function requestedDiff(input: JsonObject): string | undefined {
  if (typeof input.content === "string") return diffOf("", input.content, 1);
  const replacements = [input, ...asArray(input.edits).map(asObject)].filter(({ oldText }) => asText(oldText));
  return replacements.map(({ oldText, newText }) => diffOf(String(oldText), asText(newText) ?? "")).join("\n") ||
    undefined;
}
