import { parse } from "@std/jsonc/parse";
import { namesIn, statOf } from "../../core/files.ts";
import { asObject, asText, type JsonObject } from "../../core/json.ts";
import { dirname, env, realPath } from "../../core/paths.ts";
import type { Keeping } from "../agent.ts";
import { sideText } from "../shared/side_files.ts";
import { withoutAlteredSigned } from "../shared/signed.ts";
import { isNameOf, parsePath, projectOfDir } from "./layout.ts";

const DEFAULT_RETENTION_DAYS = 30;
const DAYS_PER_UNIT: Record<string, number> = { h: 1 / 24, d: 1, w: 7, m: 30 };
const SYSTEM_FOLDERS: Record<string, string> = {
  darwin: "/Library/Application Support/GeminiCli",
  windows: "C:/ProgramData/gemini-cli",
};

export const keeping: Keeping = {
  files({ id, home, transcript }) {
    if (!transcript) return { own: [] };
    const chats = dirname(transcript);
    const names = namesIn(chats).filter((name) => isNameOf(name, id));
    const subagents = namesIn(`${chats}/${id}`).map((name) => `${id}/${name}`);
    const paths = [...names.filter((name) => !names.includes(`${name}l`)), ...subagents]
      .map((name) => `${chats}/${name}`.slice(home.length + 1));
    return { own: paths.filter((path) => keeping.accepts(path, id)) };
  },
  isTranscript: () => true,
  lineMender: () => withoutAlteredSigned,
  accepts(path, id) {
    const parts = parsePath(path);
    if (!parts || !path.startsWith(`tmp/${parts.project}/chats/`) || path.split("/").length > 5) return false;
    return parts.parent === undefined ? isNameOf(parts.name, id) : parts.parent === id;
  },
  place(path, { home, dir }) {
    if (!dir || !statOf(dir)) return path;
    return `tmp/${projectOfDir(home, realPath(dir))}/${path.split("/").slice(2).join("/")}`;
  },
  retention(home) {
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
  },
};

function retentionIn(settingsFile: string): JsonObject {
  try {
    return asObject(asObject(asObject(parse(sideText(settingsFile))).general).sessionRetention);
  } catch {
    // Gemini does not start with settings that it cannot read, so it deletes nothing by them.
    return {};
  }
}
