import { unlessForbidden } from "../../core/errors.ts";
import { namesIn, statOf } from "../../core/files.ts";
import { asInteger, type JsonObject, parseObject } from "../../core/json.ts";
import { env } from "../../core/paths.ts";
import { outputOf } from "../../core/processes.ts";
import type { Retention } from "../agent.ts";
import { sideObject } from "../shared/side_files.ts";

const DEFAULT_DAYS = 30;
const PREFERENCES = "com.anthropic.claudecode.plist";

/**
 * How long Claude Code keeps transcripts. An administrator's setting wins over the user's. If there are several, the
 * shortest is assumed, which is the safe choice.
 */
export function retention(home: string, os: string = Deno.build.os): Retention {
  const daysIn = (settings: JsonObject): number | undefined => asInteger(settings.cleanupPeriodDays);
  const managed = [sideObject(`${home}/remote-settings.json`), ...systemSettings(os)].flatMap((settings) =>
    daysIn(settings) ?? []
  );
  const days = managed.length > 0 ? Math.min(...managed) : daysIn(sideObject(`${home}/settings.json`)) ?? DEFAULT_DAYS;
  return { days, deliberate: managed.length > 0 || days < DEFAULT_DAYS };
}

function systemSettings(os: string): JsonObject[] {
  if (os === "darwin") return [...managedFiles("/Library/Application Support/ClaudeCode"), ...managedPreferences()];
  return os === "windows"
    ? [...managedFiles("C:/Program Files/ClaudeCode"), ...registryPolicies()]
    : managedFiles("/etc/claude-code");
}

function managedFiles(folder: string): JsonObject[] {
  if (!statOf(folder)) return [];
  const dropIns =
    unlessForbidden(() => namesIn(`${folder}/managed-settings.d`))?.filter((name) => /^[^.].*\.json$/.test(name)) ?? [];
  return ["managed-settings.json", ...dropIns.map((name) => `managed-settings.d/${name}`)].map((name) =>
    sideObject(`${folder}/${name}`)
  );
}

/** Device management writes one file for the machine, and one for each user. */
function managedPreferences(): JsonObject[] {
  return [PREFERENCES, `${env("USER")}/${PREFERENCES}`].map((name) => `/Library/Managed Preferences/${name}`)
    .filter(statOf)
    .map((path) => parseObject(outputOf("plutil", ["-convert", "json", "-o", "-", path]) ?? "") ?? {});
}

function registryPolicies(): JsonObject[] {
  return ["HKLM", "HKCU"].map((hive) => {
    const listing = outputOf("reg", ["query", `${hive}\\SOFTWARE\\Policies\\ClaudeCode`, "/v", "Settings"]);
    return parseObject(/REG_(?:EXPAND_)?SZ\s+([^]*)/.exec(listing ?? "")?.[1] ?? "") ?? {};
  });
}
