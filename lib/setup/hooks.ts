import type { Agent } from "../agents/agent.ts";
import type { HookDialect } from "../agents/hook_event.ts";
import { programPath, withTilde } from "../core/paths.ts";
import { quoteWithHome } from "../core/quote.ts";
import type { Change } from "./change.ts";
import { editHookScripts } from "./hook_scripts.ts";
import { editJsonHooks } from "./hook_settings.ts";

export type HookedAgent = Agent & { hooks: HookDialect };

/** Registers the hooks in one home, or with `wanted` false, removes them. */
export function planHooks({ name, label, hooks }: HookedAgent, home: string, wanted: boolean): Change | undefined {
  const [path, program] = [hooks.settingsFile(home), programPath("xmarks-hook")];
  // Settings travel with dotfiles, to machines with another home directory or without xmarks.
  const command = `[ ! -x ${quoteWithHome(program)} ] || exec ${quoteWithHome(program)} ${name}`;
  const edit = "scripts" in hooks
    ? editHookScripts(hooks.scripts(home, { command, program: withTilde(program) }), wanted)
    : editJsonHooks({ label, path, command, wanted }, hooks);
  if (!edit) return undefined;
  const what = `${wanted ? "register" : "remove"} the ${label} hooks in ${withTilde(path)}${edit.remark ?? ""}`;
  return { what, apply: edit.apply };
}
