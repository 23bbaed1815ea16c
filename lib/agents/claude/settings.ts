import { asObject, type JsonObject } from "../../core/json.ts";
import { sideObject } from "../shared/side_files.ts";

function settingsOf(home: string): JsonObject {
  return sideObject(`${home}/settings.json`);
}

export function hasPlugin(home: string): boolean {
  return asObject(settingsOf(home).enabledPlugins)["xmarks@xmarks"] === true;
}

export function hooksDisabledBy(home: string): string | undefined {
  return settingsOf(home).disableAllHooks === true ? "disableAllHooks" : undefined;
}
