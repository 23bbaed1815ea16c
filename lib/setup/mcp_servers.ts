// Registers the MCP server in the agents' settings. An entry keeps whatever else the user has put into it.
import { parse as parseToml } from "@std/toml/parse";
import type { Agent } from "../agents/agent.ts";
import { SERVER_NAME, type ServerList } from "../agents/mcp_client.ts";
import { AGENTS } from "../agents/registry.ts";
import { usualHome } from "../agents/shared/homes.ts";
import { sideText } from "../agents/shared/side_files.ts";
import { messageOf } from "../core/errors.ts";
import { isSymlink, linkTarget, removePath } from "../core/files.ts";
import { asArray, asObject, isObject, type JsonObject } from "../core/json.ts";
import { programPath, realPath, withTilde } from "../core/paths.ts";
import type { Account } from "./accounts.ts";
import { type Change, hasBackup, type Planner, replaceForeignFile } from "./change.ts";
import { JsonEditor } from "./json_editor.ts";
import { exactText, isSame, jsonSettings, leaveAlone, unlessRefused } from "./settings_file.ts";
import { TomlEditor } from "./toml_editor.ts";

/** The variables that tell xmarks where its files are, apart from those of the agents. */
const OWN_VARIABLES = ["XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XMARKS_SESSIONS", "XMARKS_JOBS"];

/** Registers the server for each account, or with `wanted` false, removes it. The plugin brings its own. */
export function serverPlanners(accounts: Account[], wanted: boolean): Planner[] {
  const places = accounts.flatMap((account) => listsOf(account).map((list) => ({ account, list })));
  const shared = Map.groupBy(places, ({ list }) => [realPath(linkTarget(list.path)), ...list.at].join("\n"));
  return Array.from(shared.values(), (sharers): Planner => () => {
    const { account, list } = sharers[0];
    if (!wanted || sharers.every(({ account: { agent, home } }) => agent.hasPlugin?.(home))) {
      return planRemoval(account.agent, list);
    }
    // A file that serves several accounts cannot name one of them.
    return planEntry(account, list, entryFor(account, sharers.length === 1));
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

function valueAt(settings: JsonObject, at: string[]): unknown {
  return at.reduce<unknown>((value, key) => asObject(value)[key], settings);
}

function settingsIn({ mcp, label }: Agent, path: string, text: string): JsonObject {
  if (mcp!.format !== "toml") return jsonSettings(path, text, mcp!.format === "json" ? label : undefined);
  try {
    return parseToml(`${text.trim()}\n`);
  } catch (error) {
    return leaveAlone(path, `it is not valid TOML (${messageOf(error)}); mend it and run this again`);
  }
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

  const after = agent.mcp!.format === "toml"
    ? editedToml(list, before, (editor) => editor.set([...at, SERVER_NAME], due))
    : withJsonValues(before, settings, [...at, SERVER_NAME], due);
  checkEdit(agent, list, settings, after, { ...asObject(present), ...due });
  return {
    what: `register the recall tools of ${agent.label} in ${withTilde(path)}`,
    // A file that has our hooks or entry is backed up already, or was ours alone.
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

function withJsonValues(text: string, settings: JsonObject, path: string[], values: JsonObject): string {
  const editor = new JsonEditor(text.trim() ? text : `${text}{}\n`);
  const missing = path.findIndex((_, depth) => valueAt(settings, path.slice(0, depth + 1)) === undefined);
  if (missing >= 0) {
    const nested = path.slice(missing + 1).reduceRight((value, key) => ({ [key]: value }), values);
    editor.append(path.slice(0, missing), nested, path[missing]);
    return editor.text;
  }
  for (const [key, value] of Object.entries(values)) {
    if (valueAt(settings, [...path, key]) !== undefined) editor.remove([...path, key]);
    editor.append(path, value, key);
  }
  return editor.text;
}

function editedToml({ path, at }: ServerList, text: string, edit: (editor: TomlEditor) => void): string {
  const editor = new TomlEditor(text);
  if (editor.isInline([...at, SERVER_NAME])) {
    leaveAlone(path, `it has ${at.join(".")} in braces; write each server as a [${at.join(".")}.NAME] table`);
  }
  edit(editor);
  return editor.text;
}

function planRemoval(agent: Agent, list: ServerList): Change | undefined {
  const { path, at } = list;
  if (!/\bxmarks(?:\.exe)?["']/.test(sideText(path))) return undefined;
  const before = exactText(path);
  const settings = settingsIn(agent, path, before);
  if (!runsServer(valueAt(settings, [...at, SERVER_NAME]))) return undefined;
  const after = agent.mcp!.format === "toml"
    ? editedToml(list, before, (editor) => editor.remove([...at, SERVER_NAME]))
    : withoutJsonEntry(list, before, settings);
  checkEdit(agent, list, settings, after, undefined);
  const wasOursAlone = /^(?:\{\}\n)?$/.test(after) && !hasBackup(path) && !isSymlink(path);
  return {
    what: `remove the recall tools of ${agent.label} from ${withTilde(path)}`,
    apply: () => wasOursAlone ? removePath(path) : replaceForeignFile(path, after, false),
  };
}

/** An object that is left empty goes too, unless the backup shows that the user had it. */
function withoutJsonEntry({ path, at }: ServerList, text: string, settings: JsonObject): string {
  const backup = hasBackup(path) ? sideText(`${path}.bak`) : undefined;
  const removed = [...at, SERVER_NAME];
  const isEmptied = (): boolean => Object.keys(asObject(valueAt(settings, removed.slice(0, -1)))).length === 1;
  const original = unlessRefused(() => jsonSettings(path, backup ?? "")) ?? {};
  while (removed.length > 1 && isEmptied() && !valueAt(original, removed.slice(0, -1))) removed.pop();
  const editor = new JsonEditor(text);
  editor.remove(removed);
  return backup?.trim() === "" ? editor.text.replace(/^(\s*)\{\}\n$/, "$1") : editor.text;
}

/** Refuses an edit that would change anything but our entry. */
function checkEdit(agent: Agent, { path, at }: ServerList, before: JsonObject, text: string, entry?: JsonObject): void {
  const after = settingsIn(agent, path, text);
  const others = (value: unknown, [key, ...rest]: string[]): unknown => {
    const kept = key === undefined ? {} : { ...asObject(value), [key]: others(asObject(value)[key], rest) };
    return Object.values(kept).some((each) => each !== undefined) ? kept : undefined;
  };
  const ours = [...at, SERVER_NAME];
  if (isSame(valueAt(after, ours), entry) && isSame(others(after, ours), others(before, ours))) return;
  leaveAlone(path, `it is written in a way that xmarks cannot edit; change its ${ours.join(".")} yourself`);
}
