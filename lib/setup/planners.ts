import { hasPlugin } from "../agents/claude/settings.ts";
import { existingHomes } from "../agents/homes.ts";
import { AGENTS } from "../agents/registry.ts";
import { realPath } from "../paths.ts";
import type { Planner } from "./change.ts";
import { type HookedAgent, planHooks } from "./hook_settings.ts";
import { planSourceLine, planSourceLineRemoval, rcFiles, usersRcFile } from "./rc_file.ts";
import { planSkills } from "./skill_files.ts";

/** Every account of each agent that is present and has hooks. */
export function hookedHomes(): { agent: HookedAgent; home: string }[] {
  return AGENTS.filter((agent): agent is HookedAgent => agent.hooks !== undefined)
    .flatMap((agent) => existingHomes(agent).map((home) => ({ agent, home })));
}

/** All that setup does, or with `wanted` false, all that undoes it. */
export function planners(wanted: boolean, hooksOnly: boolean): Planner[] {
  const hooks = hookedHomes().map(({ agent, home }): Planner => () => planHooks(agent, home, wanted));
  if (hooksOnly) return hooks;

  const skillFolders = new Map<string, Planner>();
  for (const agent of AGENTS) {
    for (const home of existingHomes(agent)) {
      const folder = agent.skillsDir?.(home);
      // The plugin brings the same skills.
      if (folder) skillFolders.set(realPath(folder), () => planSkills(folder, wanted && !hasPlugin(home)));
    }
  }
  const rcFile = usersRcFile();
  const shell = wanted
    ? [() => rcFile && planSourceLine(rcFile)]
    : Object.values(rcFiles()).map((each): Planner => () => planSourceLineRemoval(each));
  return [...hooks, ...skillFolders.values(), ...shell];
}
