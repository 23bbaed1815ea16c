import { homeDir, realPath } from "../../core/paths.ts";
import type { Launch, SessionRef } from "../agent.ts";
import { homeFromEnv } from "../shared/homes.ts";

export const HOME_VARIABLE: string = "CLAUDE_CONFIG_DIR";

export function defaultHome(): string {
  return `${homeDir()}/.claude`;
}

export function activeHome(): string {
  return homeFromEnv(HOME_VARIABLE) ?? defaultHome();
}

/** Setting the variable to `~/.claude` is not the same as leaving it unset: it selects another log-in. */
export function accountEnv({ home, homeWasSet }: SessionRef): Launch["env"] {
  return { [HOME_VARIABLE]: homeWasSet || realPath(home) !== realPath(defaultHome()) ? home : null };
}
