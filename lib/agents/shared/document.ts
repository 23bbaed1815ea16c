import { concatBytes, toText } from "../../core/files.ts";
import { isObject, type JsonObject } from "../../core/json.ts";
import type { Reading } from "../source.ts";

/** The whole of a transcript, or of its kept copy. */
export async function documentText({ content, entry }: Reading): Promise<string> {
  const bytes = content
    ? concatBytes(await Array.fromAsync(content, (chunk) => chunk.slice()))
    : Deno.readFileSync(entry.path);
  return toText(bytes);
}

/** A transcript that is one JSON object rather than lines. Throws if it is anything else. */
export async function readDocument(reading: Reading): Promise<JsonObject> {
  const document: unknown = JSON.parse(await documentText(reading));
  if (!isObject(document)) throw new Error("it is not a JSON object");
  return document;
}
