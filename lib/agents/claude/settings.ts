import { readText } from "../../files.ts";
import { asObject, type JsonObject, parseObject } from "../../json.ts";

function settingsOf(home: string): JsonObject {
  return parseObject(readText(`${home}/settings.json`) ?? "") ?? {};
}

export function hasPlugin(home: string): boolean {
  return asObject(settingsOf(home).enabledPlugins)["xmarks@xmarks"] === true;
}

export function hooksDisabledBy(home: string): string | undefined {
  return settingsOf(home).disableAllHooks === true ? "disableAllHooks" : undefined;
}
