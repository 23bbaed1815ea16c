import { existingHomes } from "../agents/homes.ts";
import { AGENTS, requireAgent } from "../agents/registry.ts";
import { namesIn, statOf } from "../files.ts";
import { relayFolder } from "../handoff/relay_hooks.ts";
import { turnOffEverywhere } from "../handoff/switch.ts";
import { realPath } from "../paths.ts";
import type { Change, Planner } from "./change.ts";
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
  const agent = requireAgent(name);
  const home = agent.defaultHome();
  return statOf(home) !== undefined && !agent.hasPlugin?.(home);
}

/** All that setup does, or with `wanted` false, all that undoes it. */
export function planners(wanted: boolean, hooksOnly: boolean): Planner[] {
  const hooks = hookedHomes().map(({ agent, home }): Planner => () => planHooks(agent, home, wanted));
  if (hooksOnly) return hooks;

  const skillFolders = new Map<string, Planner>();
  for (const agent of AGENTS) {
    for (const home of existingHomes(agent)) {
      const folder = agent.skillsDir?.(home);
      const isServed = agent.hasPlugin?.(home) || agent.alsoReadsSkillsOf?.some(getsSkills);
      if (folder) skillFolders.set(realPath(folder), () => planSkills(folder, wanted && !isServed));
    }
  }
  const rcFile = usersRcFile();
  const shell = wanted
    ? [() => rcFile && planSourceLine(rcFile)]
    : Object.values(rcFiles()).map((each): Planner => () => planSourceLineRemoval(each));
  return [...hooks, ...skillFolders.values(), ...shell, ...wanted ? [] : [planRelayRemoval]];
}

/** Git's global hooks path must not go on pointing into xmarks's own folder. */
function planRelayRemoval(): Change | undefined {
  if (namesIn(relayFolder()).length === 0) return undefined;
  return { what: "undo xmarks log init --global, restoring git's core.hooksPath", apply: turnOffEverywhere };
}
