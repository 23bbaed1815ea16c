import type { Agent } from "../../agents/agent.ts";
import { KeepPolicy } from "../../archive/policy.ts";
import { startBackgroundJob } from "../../core/detach.ts";
import { configFile, withTilde } from "../../core/paths.ts";
import { quotePosix, quotePowerShell } from "../../core/quote.ts";
import type { Settings } from "../../core/settings.ts";
import { isOnEverywhere } from "../../handoff/git_settings.ts";
import { type Account, presentAccounts, rememberAccounts } from "../../setup/accounts.ts";
import type { Planner } from "../../setup/change.ts";
import { lastFiring } from "../../setup/hooks.ts";
import { hasHooks, planners } from "../../setup/planners.ts";
import { binDir, usersRcFile } from "../../setup/rc_file.ts";
import { awaitsConsent, noteConsent } from "../../summary/consent.ts";
import { CHANGE_FLAGS, printList, proposeChanges } from "../changes.ts";
import type { Command } from "../command.ts";

const LOG_ADVICE = "In a repository, run xmarks log init to have each new session briefed on the last one.";

export const command: Command = {
  about:
    "Register the hooks, recall tools and skills in every account of each agent that is present, and source the shell " +
    "functions from your rc file. An edited file gets a .bak, unless it has one. `xmarks uninstall` undoes it.",
  flags: CHANGE_FLAGS,
  async run(args, store) {
    const accounts = await presentAccounts(store.settings);
    const homes = accounts.filter(hasHooks);
    const hooksOnly = args.has("hooks-only");
    const { isDone, exitCode } = await proposeChanges(
      args,
      [
        ...planners(store.settings, accounts, true, hooksOnly),
        ...new Set(homes.map(({ agent }) => agent)).values().map(planSummaries),
      ],
      consequences(store.settings, homes, hooksOnly),
    );
    if (!isDone) return exitCode;
    await rememberAccounts(accounts);
    if (!hooksOnly) startBackgroundJob("keep");
    const advice = homes.flatMap(({ agent, home }) => lastFiring(agent, home) ? [] : agent.hooks.advice ?? []);
    const noAgent = homes.length > 0 ? [] : ["No agent is here yet. Run xmarks setup again after using one."];
    const rest = hooksOnly ? [] : [shellAdvice(), ...isOnEverywhere() ? [] : [LOG_ADVICE]];
    printList("Next:", [...new Set(advice), ...noAgent, ...rest]);
    return exitCode;
  },
};

/** Summaries are a separate change, so that their cost is stated and agreed to even if all else is already set up. */
function planSummaries(agent: Agent): Planner {
  const what = `summarize each ${agent.label} session that ends, unless "summary.mode" is "first". ` +
    `That costs ${agent.asking?.cost}`;
  return () => awaitsConsent(agent) ? { what, apply: () => noteConsent(agent) } : undefined;
}

function consequences(settings: Settings, homes: Account[], hooksOnly: boolean): string[] {
  const policy = new KeepPolicy(settings);
  const keepsAll = homes.map(({ agent, home }) => ({ tool: agent.name, home }))
    .some((account) => policy.mode(account) === "all" && policy.retentionDays(account) < Infinity);
  return [
    settings.usesModelSummaries &&
    "Each Claude Code session that ends gets a summary from one small model call, which spends a little on your " +
      'account. "summary.mode": "first" turns this off.',
    settings.get("history.flush") !== "off" &&
    'Commands that agents ran go into your shell history, behind all of yours, except those with a secret. "history.flush": "off" ' +
      "turns this off.",
    keepsAll &&
    "A compressed copy of each session is kept in ~/.xmarks/archive before its agent deletes " +
      `it${hooksOnly ? "" : "; the first pass starts now"}. "keep": "starred" or "none" narrows this.`,
    !keepsAll && settings.get("keep") !== "none" &&
    'Only starred sessions are kept, in ~/.xmarks/archive. "keep": "all" keeps the others too.',
    `These settings go in ${withTilde(configFile())}.`,
  ].filter((remark) => remark !== false);
}

function shellAdvice(): string {
  if (usersRcFile()) return "Open a new shell, then try xl.";
  const [posix, powerShell] = [quotePosix(`${binDir()}/xmarks.sh`), quotePowerShell(`${binDir()}/xmarks.ps1`)];
  return "SHELL is not bash, zsh or fish, so add a line yourself: " +
    `source ${posix} or, in PowerShell's profile, . ${powerShell}`;
}
