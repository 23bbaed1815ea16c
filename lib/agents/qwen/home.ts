// A home is a folder that holds sessions. QWEN_RUNTIME_DIR can put them apart from the settings and the login.
import { statOf } from "../../core/files.ts";
import { absolute, basename, env } from "../../core/paths.ts";
import type { HomeRules } from "../agent.ts";

export const QWEN_HOMES: HomeRules = {
  usual: "~/.qwen",
  variables: [{ name: "QWEN_RUNTIME_DIR" }, { name: "QWEN_HOME" }],
  accountMarker: "projects",
};

/** The folder with the settings and the login that go with a home's sessions. */
export function settingsFolder(home: string): string {
  const isWhole = basename(home).startsWith(".qwen") || statOf(`${home}/settings.json`);
  const isApart = !isWhole || home === absolute(env("QWEN_RUNTIME_DIR") ?? "/");
  return isApart ? absolute(env("QWEN_HOME") ?? QWEN_HOMES.usual) : home;
}
