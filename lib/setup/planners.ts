import { hasPlugin } from "../agents/claude/settings.ts";
import { existingHomes } from "../agents/homes.ts";
import { AGENTS, requireAgent } from "../agents/registry.ts";
import { statOf } from "../files.ts";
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

/** Whether setup puts the skills into this agent's usual home. The plugin keeps its own elsewhere. */
function getsSkills(name: string): boolean {
  const home = requireAgent(name).defaultHome();
  return statOf(home) !== undefined && !hasPlugin(home);
}

/** All that setup does, or with `wanted` false, all that undoes it. */
export function planners(wanted: boolean, hooksOnly: boolean): Planner[] {
  const hooks = hookedHomes().map(({ agent, home }): Planner => () => planHooks(agent, home, wanted));
  if (hooksOnly) return hooks;

  const skillFolders = new Map<string, Planner>();
  for (const agent of AGENTS) {
    for (const home of existingHomes(agent)) {
      const folder = agent.skillsDir?.(home);
      const isServed = hasPlugin(home) || agent.alsoReadsSkillsOf?.some(getsSkills);
      if (folder) skillFolders.set(realPath(folder), () => planSkills(folder, wanted && !isServed));
    }
  }
  const rcFile = usersRcFile();
  const shell = wanted
    ? [() => rcFile && planSourceLine(rcFile)]
    : Object.values(rcFiles()).map((each): Planner => () => planSourceLineRemoval(each));
  return [...hooks, ...skillFolders.values(), ...shell];
}
