import { dirname } from "../../core/paths.ts";
import type { HomeRules, Launch } from "../agent.ts";
import { usualHome } from "./homes.ts";

/** The variable that makes the agent use this home. For the usual home, it is unset. */
export function homeVariable(rules: HomeRules, home: string): Launch["env"] {
  const [{ name, below }] = rules.variables!;
  return { [name]: home === usualHome(rules) ? null : below ? dirname(home) : home };
}

/** A launch as a command of this process, with its variables set and unset. */
export function commandOf(argv: string[], changes: Launch["env"], options: Deno.CommandOptions = {}): Deno.Command {
  const variables = Object.entries({ ...Deno.env.toObject(), ...changes });
  const env = Object.fromEntries(variables.filter((entry): entry is [string, string] => entry[1] !== null));
  return new Deno.Command(argv[0], { ...options, args: argv.slice(1), env, clearEnv: true });
}

/** Runs a launch on this terminal and returns its exit code. */
export async function runLaunch({ argv, env, before }: Launch, cwd?: string): Promise<number> {
  // Ctrl+C belongs to the agent.
  Deno.addSignalListener("SIGINT", () => {});
  for (const step of before ? [before, argv] : [argv]) {
    const { code } = await commandOf(step, env, { cwd }).spawn().status;
    if (code !== 0) return code;
  }
  return 0;
}
