// Small files that agents keep beside their transcripts. One that cannot be read must not hide the conversation.
import { readText } from "../../core/files.ts";
import { type JsonObject, parseObject } from "../../core/json.ts";
import type { Reading } from "../source.ts";

export function sideText(path: string): string {
  try {
    return readText(path) ?? "";
  } catch {
    return "";
  }
}

export function sideObject(path: string): JsonObject {
  return parseObject(sideText(path)) ?? {};
}

/** A side file of the transcript that is being read. If that is in a kept copy, the file is taken from there too. */
export async function sideObjectOf({ content, keptText }: Reading, path: string): Promise<JsonObject> {
  return content ? parseObject(await keptText?.(path) ?? "") ?? {} : sideObject(path);
}
