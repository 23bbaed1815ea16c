// Reads the settings files of other programs, and refuses those that an edit could harm.
import { parse as parseJsonc } from "@std/jsonc/parse";
import { messageOf, UserError } from "../core/errors.ts";
import { readBytes } from "../core/files.ts";
import { isObject, type JsonObject, parseObject } from "../core/json.ts";
import { withTilde } from "../core/paths.ts";
import { TomlEditor } from "../core/toml.ts";

export function leaveAlone(path: string, cause: string): never {
  throw new UserError(`${withTilde(path)} was left alone: ${cause}`);
}

/** The result of `read`, or undefined for a file that cannot be understood. */
export function unlessRefused<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

/** The text with its byte order mark, if any. Empty if the file is missing. */
export function exactText(path: string): string {
  const bytes = readBytes(path);
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    return leaveAlone(path, "it is not UTF-8; save it so and run this again");
  }
}

/** `strictReader` names the agent if it takes no comments. */
export function jsonSettings(path: string, text: string, strictReader?: string): JsonObject {
  let settings: unknown = parseObject(text.trim() || "{}");
  if (isObject(settings)) return settings;
  try {
    settings = parseJsonc(text.trim());
  } catch (error) {
    leaveAlone(path, `it is not valid JSON (${messageOf(error)}); mend it and run this again`);
  }
  if (!isObject(settings)) return leaveAlone(path, "it does not hold a JSON object");
  if (strictReader) {
    leaveAlone(path, `it has comments or trailing commas, so ${strictReader} is ignoring the whole file; remove them`);
  }
  return settings;
}

export function tomlSettings(path: string, text: string): JsonObject {
  try {
    return new TomlEditor(text).values();
  } catch (error) {
    return leaveAlone(path, `it is not valid TOML (${messageOf(error)}); mend it and run this again`);
  }
}

/** Key order does not matter: agents rewrite their own settings. */
export function isSame(one: unknown, other: unknown): boolean {
  const sorted = (_: string, value: unknown): unknown =>
    isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => a < b ? -1 : 1)) : value;
  return JSON.stringify(one, sorted) === JSON.stringify(other, sorted);
}
