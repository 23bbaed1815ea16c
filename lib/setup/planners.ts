import { requireAgent } from "../agents/registry.ts";
import { usualHome } from "../agents/shared/homes.ts";
import { linkTarget, statOf } from "../core/files.ts";
import { realPath } from "../core/paths.ts";
import type { Settings } from "../core/settings.ts";
import { hasRelayHooks, removeRelayHooks } from "../handoff/upgrade.ts";
import { flushesByItself } from "../shell_history/target.ts";
import type { Account } from "./accounts.ts";
import type { Change, Planner } from "./change.ts";
import { planLargerHistory, planStockHistory } from "./history_size.ts";
import { type HookedAgent, hookPlanners } from "./hooks.ts";
import { serverPlanners } from "./mcp_servers.ts";
import { planSourceLine, planSourceLineRemoval, rcFiles, usersRcFile } from "./rc_file.ts";
import { planSkills } from "./skill_files.ts";

export interface HookedAccount extends Account {
  agent: HookedAgent;
}

export function hasHooks(account: Account): account is HookedAccount {
  return account.agent.hooks !== undefined;
}

/** Whether setup puts the skills into this agent's usual home. The plugin keeps its own elsewhere. */
function getsSkills(name: string, accounts: Account[]): boolean {
  const home = usualHome(requireAgent(name).homes);
  const agent = accounts.find(({ agent }) => agent.name === name)?.agent;
  return statOf(home) !== undefined && !agent?.hasPlugin?.(home);
}

/** All that setup does, or with `wanted` false, all that undoes it. */
export function planners(settings: Settings, accounts: Account[], wanted: boolean, hooksOnly: boolean): Planner[] {
  const hooks = accounts.filter(hasHooks).flatMap(({ agent, home }) => hookPlanners(agent, home, wanted));
  if (hooksOnly) return hooks;

  // Agents can share a folder through a symlink. It has the skills if any of them needs them.
  const folders = accounts.flatMap(({ agent, home }) => {
    const folder = agent.skillsDir?.(home);
    const isServed = agent.hasPlugin?.(home) || agent.alsoReadsSkillsOf?.some((name) => getsSkills(name, accounts));
    return folder ? { folder, needsThem: wanted && !isServed } : [];
  });
  const skills = [...Map.groupBy(folders, ({ folder }) => realPath(linkTarget(folder))).values()].map(
    (sharers): Planner => () =>
      planSkills(
        (sharers.find(({ needsThem }) => needsThem) ?? sharers[0]).folder,
        sharers.some(({ needsThem }) => needsThem),
      ),
  );
  const rcFile = usersRcFile();
  const shell = wanted
    ? [
      () => rcFile && planSourceLine(rcFile),
      () => rcFile && flushesByItself(settings) ? planLargerHistory(rcFile) : undefined,
    ]
    : rcFiles().flatMap((each): Planner[] => [() => planSourceLineRemoval(each), () => planStockHistory(each)]);
  // Gemini CLI keeps hooks and servers in one file. The change to the hooks is the one that creates or removes it.
  const servers = serverPlanners(accounts, wanted);
  return [...wanted ? [...hooks, ...servers] : [...servers, ...hooks], ...skills, ...shell, planRelayRemoval];
}

function planRelayRemoval(): Change | undefined {
  if (!hasRelayHooks()) return undefined;
  return { what: "give git's global core.hooksPath back, which xmarks 1.0 took over", apply: removeRelayHooks };
}
