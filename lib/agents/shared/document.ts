import { concatBytes, toText } from "../../core/files.ts";
import { isObject, type JsonObject } from "../../core/json.ts";
import type { Reading } from "../source.ts";

/** A transcript that is one JSON object rather than lines. Throws if it is anything else. */
export async function readDocument({ content, entry }: Reading): Promise<JsonObject> {
  const bytes = content
    ? concatBytes(await Array.fromAsync(content, (chunk) => chunk.slice()))
    : Deno.readFileSync(entry.path);
  const document: unknown = JSON.parse(toText(bytes));
  if (!isObject(document)) throw new Error("it is not a JSON object");
  return document;
}
