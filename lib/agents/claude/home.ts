import { env, isAbsolute, realPath } from "../../core/paths.ts";
import type { Session } from "../../core/session.ts";
import type { HomeRules, Launch } from "../agent.ts";
import { usualHome } from "../shared/homes.ts";

const HOME_VARIABLE = "CLAUDE_CONFIG_DIR";

export const CLAUDE_HOMES: HomeRules = {
  usual: "~/.claude",
  earlier: ["~/.config/claude"],
  variables: [{ name: HOME_VARIABLE }],
  accountMarker: "projects",
  listVariable: "XMARKS_CONFIG_DIRS",
};

/**
 * The environment that selects a session's account. Claude Code stores the log-in under the variable's exact text, so
 * `~/.claude` differs from leaving it unset. On a Mac, a final slash or a symlink makes a difference too.
 */
export function accountEnv({ home, homeVariable }: Session): Launch["env"] {
  const isHome = (path: string): boolean => isAbsolute(path) && realPath(path) === realPath(home);
  const text = homeVariable === undefined ? env(HOME_VARIABLE) : homeVariable;
  const otherwise = homeVariable || !isHome(usualHome(CLAUDE_HOMES)) ? home : null;
  return { [HOME_VARIABLE]: text && isHome(text) ? text : otherwise };
}
