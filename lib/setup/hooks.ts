import type { Agent } from "../agents/agent.ts";
import type { HookDialect } from "../agents/hook_event.ts";
import { statOf } from "../core/files.ts";
import { programPath, withTilde } from "../core/paths.ts";
import { quoteWithHome } from "../core/quote.ts";
import { lastHookTime } from "../marks/hook_times.ts";
import type { HookEdit, HookPlan, Planner } from "./change.ts";
import { editHookScripts } from "./hook_scripts.ts";
import { editJsonHooks, editOverridingHooks } from "./hook_settings.ts";
import { editHookTables } from "./hook_tables.ts";

export type HookedAgent = Agent & { hooks: HookDialect };

/** Registers the hooks in one home, or with `wanted` false, removes them. */
export function hookPlanners({ name, label, hooks }: HookedAgent, home: string, wanted: boolean): Planner[] {
  const program = programPath("xmarks-hook");
  // Settings travel with dotfiles, to machines with another home directory or without xmarks.
  const command = `[ ! -x ${quoteWithHome(program)} ] || exec ${quoteWithHome(program)} ${name}`;
  const planner = (path: string, editOf: (plan: HookPlan) => HookEdit | undefined): Planner => () => {
    const edit = editOf({ label, path, command, wanted });
    const what = `${wanted ? "register" : "remove"} the ${label} hooks in ${withTilde(path)}`;
    return edit && { what: what + (edit.remark ?? ""), apply: edit.apply };
  };

  const file = hooks.settingsFile(home);
  if ("scripts" in hooks) {
    return [
      planner(file, () => editHookScripts(hooks.scripts(home, { command, program: withTilde(program) }), wanted)),
    ];
  }
  if ("tables" in hooks) return [planner(file, (plan) => editHookTables(plan, hooks))];
  const overriding = hooks.overridingFile?.(home);
  return [
    planner(file, (plan) => editJsonHooks(plan, hooks)),
    ...overriding ? [planner(overriding, (plan) => editOverridingHooks(plan, hooks))] : [],
  ];
}

/** The files of the user's that setup may have edited for the hooks. */
export function hookFiles(hooks: HookDialect | undefined, home: string): string[] {
  const overriding = hooks && "settings" in hooks ? hooks.overridingFile?.(home) : undefined;
  return [hooks?.settingsFile(home) ?? [], overriding ?? []].flat();
}

/**
 * When a hook last fired in this home. If the agent asks the user to trust hooks, a firing from before their file last
 * changed does not count.
 */
export function lastFiring({ hooks }: HookedAgent, home: string): number | undefined {
  const seen = lastHookTime(home);
  const changed = hooks.advice ? statOf(hooks.settingsFile(home))?.mtime?.getTime() ?? 0 : 0;
  return seen !== undefined && seen >= changed ? seen : undefined;
}
