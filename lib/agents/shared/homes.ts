// Turns an agent's `HomeRules` into folders.
import { namesIn, statOf } from "../../core/files.ts";
import { absolute, basename, dirname, env, envPaths, homeDir, realPath, withTilde } from "../../core/paths.ts";
import type { Settings } from "../../core/settings.ts";
import type { AgentProfile, HomeRules } from "../agent.ts";

export function usualHome({ usual }: HomeRules): string {
  return absolute(usual);
}

function selectedHome({ variables = [] }: HomeRules): string | undefined {
  const { name, below = "" } = variables.find(({ name }) => env(name)) ?? {};
  return name && absolute(`${env(name)}/${below}`);
}

/** The home of an agent that was started with this process's variables. */
export function activeHome(rules: HomeRules): string {
  return selectedHome(rules) ?? usualHome(rules);
}

/** The exact text of the variable that selects the home, null if it is unset, and undefined if there is none. */
export function homeVariableText({ variables }: HomeRules): string | null | undefined {
  return variables && (env(variables[0].name) ?? null);
}

/** Every folder that may be a home, whatever the user's lists and variables leave out. */
export function possibleHomes(rules: HomeRules, namesInHomeDir: string[] = namesIn(homeDir())): string[] {
  const { accountMarker, sandbox, earlier = [] } = rules;
  const stem = `${basename(rules.usual)}-`;
  const accounts = namesInHomeDir.filter((name) => accountMarker && name.startsWith(stem))
    .map((name) => `${homeDir()}/${name}`).filter((home) => statOf(`${home}/${accountMarker}`));
  const former = earlier.map((home) => absolute(home)).filter((home) => statOf(`${home}/${accountMarker ?? ""}`));
  return [usualHome(rules), ...accounts, ...former, ...sandbox ? [absolute(sandbox)] : [], activeHome(rules)];
}

/** The homes whose sessions are shown, whether or not they exist. `known` are those that stored rows name. */
export function homesInScope(
  { name, homes: rules }: AgentProfile,
  settings: Settings,
  known: string[],
  namesInHomeDir?: string[],
): string[] {
  const listed = (rules.listVariable ? envPaths(rules.listVariable) : undefined) ?? settings.homesOf(name);
  const only = rules.variableHidesUsual && selectedHome(rules);
  return [...new Set(listed ?? [...only ? [only] : possibleHomes(rules, namesInHomeDir), ...known])];
}

/** True for a home that is only read: one inside the agent's sandbox, or one that only earlier releases used. */
export function isReadOnly(rules: HomeRules, home: string): boolean {
  const isEarlier = rules.earlier?.some((earlier) => absolute(earlier) === home) && home !== activeHome(rules);
  return isEarlier || (rules.sandbox !== undefined && home === absolute(rules.sandbox));
}

/**
 * Those that exist, each once however many symlinks lead to it. `namesInHomeDir` spares looking for most absent agents,
 * which is slow.
 */
export function distinctFolders(paths: string[], namesInHomeDir?: string[]): string[] {
  const homes = new Map<string, string>();
  for (const home of new Set(paths)) {
    const info = namesInHomeDir && isRuledOut(home, namesInHomeDir) ? undefined : statOf(home);
    if (!info?.isDirectory) continue;
    const identity = info.ino ? `${info.dev} ${info.ino}` : realPath(home);
    if (!homes.has(identity)) homes.set(identity, home);
  }
  return [...homes.values()];
}

/** True for a path in a hidden folder that the home directory does not have. A Mac ignores the case of names. */
function isRuledOut(path: string, namesInHomeDir: string[]): boolean {
  const [, folder] = /^~\/(\.[a-z-]+)(?:\/|$)/.exec(withTilde(path)) ?? [];
  return folder !== undefined && !namesInHomeDir.some((name) => name.toLowerCase() === folder);
}

/** `default` for `.claude`, `work` for `.claude-work`, else the folder's name. */
export function accountOf(rules: HomeRules | undefined, home: string): string {
  if (rules?.sandbox && home === absolute(rules.sandbox)) return "sandbox";
  const [name, stem] = [basename(home || "-"), basename(rules?.usual ?? "/")];
  if (rules?.accountIsParent && home !== usualHome(rules) && name === stem) return basename(dirname(home));
  return name === stem ? "default" : name.startsWith(`${stem}-`) ? name.slice(stem.length + 1) : name;
}
