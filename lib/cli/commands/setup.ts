import { idleDays, keepMode } from "../../archive/policy.ts";
import { startBackgroundJob } from "../../core/detach.ts";
import { configFile, withTilde } from "../../core/paths.ts";
import { quotePosix, quotePowerShell } from "../../core/quote.ts";
import { setting, usesModelSummaries } from "../../core/settings.ts";
import { lastSighting } from "../../marks/hook_times.ts";
import { type Account, presentAccounts, rememberAccounts } from "../../setup/accounts.ts";
import { hasHooks, planners } from "../../setup/planners.ts";
import { binDir, usersRcFile } from "../../setup/rc_file.ts";
import { CHANGE_FLAGS, printList, proposeChanges } from "../changes.ts";
import type { Command } from "../command.ts";

export const command: Command = {
  about: "Register the hooks and skills in every account of each agent that is present, and source the shell " +
    "functions from your rc file. An edited file gets a .bak, unless it has one. `xmarks uninstall` undoes it.",
  flags: CHANGE_FLAGS,
  async run(args) {
    const accounts = presentAccounts();
    const homes = accounts.filter(hasHooks);
    const hooksOnly = args.has("hooks-only");
    const { isDone, exitCode } = await proposeChanges(
      args,
      planners(accounts, true, hooksOnly),
      consequences(homes, hooksOnly),
    );
    if (!isDone) return exitCode;
    await rememberAccounts(accounts);
    if (!hooksOnly) startBackgroundJob("keep");
    const advice = homes.flatMap(({ agent, home }) => lastSighting(home) ? [] : agent.hooks.advice ?? []);
    const noAgent = homes.length > 0 ? [] : ["No agent is here yet. Run xmarks setup again after using one."];
    printList("Next:", [...new Set(advice), ...noAgent, ...hooksOnly ? [] : [shellAdvice()]]);
    return exitCode;
  },
};

function consequences(homes: Account[], hooksOnly: boolean): string[] {
  const keepsIdle = homes.some(({ agent, home }) => keepMode(agent.name, home) === "all" && idleDays(agent.name, home));
  return [
    usesModelSummaries() &&
    "Each Claude Code session that ends gets a summary from one small model call, which spends a little on your " +
      'account. "summary.mode": "first" turns this off.',
    setting("history.flush") !== "off" &&
    'Commands that agents ran go into your shell history, except those with a secret. "history.flush": "off" ' +
      "turns this off.",
    keepsIdle &&
    "A compressed copy of each starred or long idle session is kept in ~/.xmarks/archive before its agent deletes " +
      `it${hooksOnly ? "" : "; the first pass starts now"}. "keep": "starred" or "none" narrows this.`,
    !keepsIdle && setting("keep") !== "none" &&
    'Only starred sessions are kept, in ~/.xmarks/archive. "keep": "all" keeps idle ones too.',
    `These settings go in ${withTilde(configFile())}.`,
  ].filter((remark) => remark !== false);
}

function shellAdvice(): string {
  if (usersRcFile()) return "Open a new shell, then try xl.";
  const [posix, powerShell] = [quotePosix(`${binDir()}/xmarks.sh`), quotePowerShell(`${binDir()}/xmarks.ps1`)];
  return "SHELL is not bash, zsh or fish, so add a line yourself: " +
    `source ${posix} or, in PowerShell's profile, . ${powerShell}`;
}
