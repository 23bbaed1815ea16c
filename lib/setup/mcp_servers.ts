// Registers the MCP server in the agents' settings. An entry keeps whatever else the user has put into it.
import type { Agent } from "../agents/agent.ts";
import { SERVER_NAME, type ServerList } from "../agents/mcp_client.ts";
import { AGENTS } from "../agents/registry.ts";
import { usualHome } from "../agents/shared/homes.ts";
import { sideText } from "../agents/shared/side_files.ts";
import { isSymlink, linkTarget, removePath } from "../core/files.ts";
import { asArray, asObject, isObject, type JsonObject } from "../core/json.ts";
import { programPath, realPath, withTilde } from "../core/paths.ts";
import type { Account } from "./accounts.ts";
import { underAgentLock } from "./agent_lock.ts";
import { type Change, hasBackup, type Planner, replaceForeignFile } from "./change.ts";
import { settingsIn, valueAt, withEntry, withoutEntry } from "./server_entry.ts";
import { exactText, isSame, leaveAlone, unlessRefused } from "./settings_file.ts";

/** The variables that tell xmarks where its files are, apart from those of the agents. */
const OWN_VARIABLES = ["XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XMARKS_SESSIONS", "XMARKS_JOBS"];

/** Registers the server for each account, or with `wanted` false, removes it. The plugin brings its own. */
export function serverPlanners(accounts: Account[], wanted: boolean): Planner[] {
  const places = accounts.flatMap((account) => listsOf(account).map((list) => ({ account, list })));
  const shared = Map.groupBy(places, ({ list }) => [realPath(linkTarget(list.path)), ...list.at].join("\n"));
  return Array.from(shared.values(), (sharers): Planner => {
    const { account, list } = sharers[0];
    return underAgentLock(list.lock, () => {
      if (!wanted || sharers.every(({ account: { agent, home } }) => agent.hasPlugin?.(home))) {
        return planRemoval(account.agent, list);
      }
      // A file that serves several accounts cannot name one of them.
      return planEntry(account, list, entryFor(account, sharers.length === 1));
    });
  });
}

/** Whether the account's settings start the server. */
export function hasServer(account: Account): boolean {
  return listsOf(account).some((list) => runsServerIn(account.agent, list));
}

function listsOf({ agent, home }: Account): ServerList[] {
  return agent.mcp?.lists(home) ?? [];
}

function entryFor({ agent, home }: Account, mayNameHome: boolean): JsonObject {
  const namesHome = mayNameHome && agent.mcp!.hidesHome && home !== usualHome(agent.homes);
  const ofAgents = AGENTS.flatMap(({ homes: { variables = [], listVariable = [] } }) =>
    variables.map(({ name }) => name).concat(listVariable)
  );
  const args = ["mcp", "--agent", agent.name, ...namesHome ? ["--home", home] : []];
  return agent.mcp!.entry(programPath("xmarks"), args, [...new Set([...OWN_VARIABLES, ...ofAgents])]);
}

function runsServer(entry: unknown): boolean {
  const { command, args } = asObject(entry);
  return /\bxmarks(?:\.exe)?["']? mcp\b/.test([command, args].flat().join(" "));
}

function runsServerIn(agent: Agent, { path, at }: ServerList): boolean {
  const text = sideText(path);
  const settings = text.includes(SERVER_NAME) ? unlessRefused(() => settingsIn(agent, path, text)) : undefined;
  return Object.values(asObject(valueAt(settings ?? {}, at))).some(runsServer);
}

function planEntry(account: Account, list: ServerList, entry: JsonObject): Change | undefined {
  const [{ agent }, { path, at }] = [account, list];
  if (list.isSpare && !runsServerIn(agent, list)) return undefined;
  const before = exactText(path);
  const settings = settingsIn(agent, path, before);
  if (at.some((_, depth) => !isObject(valueAt(settings, at.slice(0, depth + 1)) ?? {}))) {
    leaveAlone(path, `its "${at.join(".")}" is not a table of servers`);
  }
  const present = valueAt(settings, [...at, SERVER_NAME]);
  const isElsewhere = runsServerIn(agent, list) ||
    listsOf(account).some((other) => other.isSpare && runsServerIn(agent, other));
  if (present === undefined && isElsewhere) return undefined;
  if (present !== undefined && !runsServer(present)) leaveAlone(path, `it has another server named ${SERVER_NAME}`);
  const due = dueValues(entry, asObject(present));
  if (Object.keys(due).length === 0) return undefined;

  const after = withEntry(agent, list, before, due);
  return {
    what: `register the recall tools of ${agent.label} in ${withTilde(path)}`,
    // A file that already has our hooks or entry needs no backup: either it has one, or setup created the file.
    apply: () => replaceForeignFile(path, after, present === undefined && !before.includes("xmarks-hook")),
  };
}

/** What must be written so that the present entry starts this installation. A wrapper of the user's own stays. */
function dueValues(entry: JsonObject, present: JsonObject): JsonObject {
  const [program] = [present.command].flat();
  if (program !== undefined && !/(?:^|[/\\])xmarks(?:\.exe)?$/.test(String(program))) return {};
  const due = Object.entries(entry).flatMap(([key, value]): [string, unknown][] => {
    if (key === "env_vars") return [[key, [...new Set([...asArray(present[key]), ...asArray(value)])]]];
    return key === "command" || key === "args" || !(key in present) ? [[key, value]] : [];
  });
  return Object.fromEntries(due.filter(([key, value]) => !isSame(value, present[key])));
}

function planRemoval(agent: Agent, list: ServerList): Change | undefined {
  const { path, at } = list;
  if (!/\bxmarks(?:\.exe)?["']/.test(sideText(path))) return undefined;
  const before = exactText(path);
  const settings = settingsIn(agent, path, before);
  if (!runsServer(valueAt(settings, [...at, SERVER_NAME]))) return undefined;
  const after = withoutEntry(agent, list, before);
  const wasOursAlone = /^(?:\{\}\n)?$/.test(after) && !hasBackup(path) && !isSymlink(path);
  return {
    what: `remove the recall tools of ${agent.label} from ${withTilde(path)}`,
    apply: () => wasOursAlone ? removePath(path) : replaceForeignFile(path, after, false),
  };
}
