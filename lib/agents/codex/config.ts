import { asObject, isObject, type JsonObject } from "../../core/json.ts";
import { TomlEditor } from "../../core/toml.ts";
import { sideText } from "../shared/side_files.ts";

/** One of Codex's settings files. Empty if it is missing, and undefined if it cannot be understood. */
export function configAt(path: string): JsonObject | undefined {
  try {
    return new TomlEditor(sideText(path)).values();
  } catch {
    return undefined;
  }
}

/** The settings that apply in a directory that has none of its own, an administrator's included. */
export function userConfig(home: string): JsonObject | undefined {
  const files = ["/etc/codex/config.toml", `${home}/config.toml`, "/etc/codex/managed_config.toml"].map(configAt);
  if (!files.every(isObject)) return undefined;
  const config = files.reduce(merged);
  // Earlier releases keep profiles in the same file, and one of them can be the default.
  return merged(config, asObject(asObject(config.profiles)[String(config.profile)]));
}

function merged(base: JsonObject, over: JsonObject): JsonObject {
  const result = { ...base };
  for (const [key, value] of Object.entries(over)) {
    result[key] = isObject(value) ? merged(asObject(base[key]), value) : value;
  }
  return result;
}
