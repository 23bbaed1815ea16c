import { parse } from "@std/jsonc/parse";
import { asObject, asText, type JsonObject } from "../../core/json.ts";
import { dirname, env } from "../../core/paths.ts";
import type { Retention } from "../agent.ts";
import { sideText } from "../shared/side_files.ts";

const DEFAULT_RETENTION_DAYS = 30;
const DAYS_PER_UNIT: Record<string, number> = { h: 1 / 24, d: 1, w: 7, m: 30 };
const SYSTEM_FOLDERS: Record<string, string> = {
  darwin: "/Library/Application Support/GeminiCli",
  windows: "C:/ProgramData/gemini-cli",
};

export function retention(home: string): Retention {
  const folder = SYSTEM_FOLDERS[Deno.build.os] ?? "/etc/gemini-cli";
  const systemFile = env("GEMINI_CLI_SYSTEM_SETTINGS_PATH") ?? `${folder}/settings.json`;
  const defaults = retentionIn(
    env("GEMINI_CLI_SYSTEM_DEFAULTS_PATH") ?? `${dirname(systemFile)}/system-defaults.json`,
  );
  const [own, system] = [retentionIn(`${home}/settings.json`), retentionIn(systemFile)];
  const { enabled, maxAge, maxCount } = { ...defaults, ...own, ...system };
  if (enabled === false) return { days: Infinity, deliberate: false };
  const [, count, unit] = /^(\d+)([hdwm])$/.exec(asText(maxAge) ?? "") ?? [];
  const days = Number(count) * DAYS_PER_UNIT[unit] || DEFAULT_RETENTION_DAYS;
  const isManaged = "maxAge" in system || ("maxAge" in defaults && !("maxAge" in own));
  const byCount = maxCount !== undefined;
  return { days, deliberate: days < DEFAULT_RETENTION_DAYS || isManaged || byCount, byCount };
}

function retentionIn(settingsFile: string): JsonObject {
  try {
    return asObject(asObject(asObject(parse(sideText(settingsFile))).general).sessionRetention);
  } catch {
    // Gemini does not start with settings that it cannot read, so it deletes nothing by them.
    return {};
  }
}
