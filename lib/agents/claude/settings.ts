import { readText } from "../../files.ts";
import { asObject, type JsonObject, parseObject } from "../../json.ts";

function settingsOf(home: string): JsonObject {
  return parseObject(readText(`${home}/settings.json`) ?? "") ?? {};
}

/** Whether the xmarks plugin, which has the hooks and skills, is enabled in this home. */
export function hasPlugin(home: string): boolean {
  return asObject(settingsOf(home).enabledPlugins)["xmarks@xmarks"] === true;
}

export function areHooksDisabled(home: string): boolean {
  return settingsOf(home).disableAllHooks === true;
}
