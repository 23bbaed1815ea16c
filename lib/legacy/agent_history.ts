import { messageOf, UserError } from "../core/errors.ts";
import { readText } from "../core/files.ts";
import { asText, parseObject } from "../core/json.ts";
import { xdgConfigHome } from "../core/paths.ts";

function earlierConfigFile(): string {
  return `${xdgConfigHome()}/agent-history/config.json`;
}

/** A value from agent-history's settings. Throws if the file names the key but cannot be read. */
export function earlierSetting(key: "shell" | "history_path" | "filter"): string | undefined {
  const path = earlierConfigFile();
  let text: string;
  try {
    text = readText(path) ?? "";
  } catch (error) {
    throw new UserError(`cannot read ${path}: ${messageOf(error)}`);
  }
  if (!text.includes(`"${key}"`)) return undefined;
  const values = parseObject(text);
  if (!values) throw new UserError(`${path} is not a JSON object; correct or remove it`);
  if (typeof (values[key] ?? "") !== "string") throw new UserError(`${path}: "${key}" must be a string`);
  return asText(values[key]);
}
