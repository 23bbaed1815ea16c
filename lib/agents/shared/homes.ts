import { namesIn, statOf } from "../../core/files.ts";
import { absolute, basename, dirname, env, envPaths, homeDir, realPath } from "../../core/paths.ts";
import type { Agent } from "../agent.ts";

/** The home that a variable selects, if it is set. */
export function homeFromEnv(variable: string): string | undefined {
  const value = env(variable);
  return value && absolute(value);
}

/** A list of homes that the user fixed, in a variable or in config.jsonc. */
export function chosenHomes(variable: string, configured: string[] | undefined): string[] | undefined {
  return envPaths(variable) ?? configured?.map((home) => absolute(home, homeDir()));
}

let siblings: string[] | undefined;

/** The names in the home directory that have the shape of a further account's, such as `.claude-work`. */
export function siblingNames(): string[] {
  return siblings ??= namesIn(homeDir()).filter((name) => /^\.\w+-/.test(name));
}

function siblingsOf(stem: string): string[] {
  return siblingNames().filter((name) => name.startsWith(`${stem}-`)).map((name) => `${homeDir()}/${name}`);
}

/** Further accounts: `~/.claude-work` beside `~/.claude`, if it holds `marker`. */
export function siblingHomes(stem: string, marker: string): string[] {
  return siblingsOf(stem).filter((home) => statOf(`${home}/${marker}`));
}

/** The agent's homes, also those that do not exist yet, and folders that become homes when they are first used. */
export function possibleHomes(agent: Agent, known: string[] = []): string[] {
  return [...new Set([...agent.homes(known), ...siblingsOf(basename(agent.defaultHome()))])];
}

export function existingHomes(agent: Agent, known: string[] = []): string[] {
  return distinctFolders(agent.homes(known));
}

/** Those that exist, each once however many symlinks lead to it. */
export function distinctFolders(paths: string[]): string[] {
  const present = [...new Set(paths)].filter((home) => statOf(home)?.isDirectory);
  if (present.length < 2) return present;
  const homes = new Map<string, string>();
  for (const home of present) {
    const real = realPath(home);
    if (!homes.has(real)) homes.set(real, home);
  }
  return [...homes.values()];
}

/** `default` for `.claude`, `work` for `.claude-work`, else the folder's name. */
export function accountOf(agent: Agent, home: string): string {
  if (agent.hasFixedHomeName && home !== agent.defaultHome()) return basename(dirname(home));
  const name = basename(home);
  const stem = basename(agent.defaultHome());
  return name === stem ? "default" : name.startsWith(`${stem}-`) ? name.slice(stem.length + 1) : name;
}
