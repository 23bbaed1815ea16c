// Small files that agents keep beside their transcripts. One that cannot be read must not hide the conversation.
import { readText } from "../../core/files.ts";
import { type JsonObject, parseObject } from "../../core/json.ts";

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
