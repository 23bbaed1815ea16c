// Reads and edits the MCP server's entry in a settings file of any of the agents' formats.
import type { Agent } from "../agents/agent.ts";
import { SERVER_NAME, type ServerList } from "../agents/mcp_client.ts";
import { sideText } from "../agents/shared/side_files.ts";
import { asObject, type JsonObject } from "../core/json.ts";
import { TomlEditor } from "../core/toml.ts";
import { hasBackup } from "./change.ts";
import { JsonEditor } from "./json_editor.ts";
import { isSame, jsonSettings, leaveAlone, tomlSettings, unlessRefused } from "./settings_file.ts";

export function valueAt(settings: JsonObject, at: string[]): unknown {
  return at.reduce<unknown>((value, key) => asObject(value)[key], settings);
}

export function settingsIn({ mcp, label }: Agent, path: string, text: string): JsonObject {
  if (mcp!.format === "toml") return tomlSettings(path, text);
  return jsonSettings(path, text, mcp!.format === "json" ? label : undefined);
}

/** The file's text with these values set in our entry. */
export function withEntry(agent: Agent, list: ServerList, text: string, values: JsonObject): string {
  const [settings, ours] = [settingsIn(agent, list.path, text), [...list.at, SERVER_NAME]];
  const after = agent.mcp!.format === "toml"
    ? editedToml(list, text, (editor) => editor.set(ours, values))
    : withJsonValues(text, settings, ours, values);
  checkEdit(agent, list, settings, after, { ...asObject(valueAt(settings, ours)), ...values });
  return after;
}

export function withoutEntry(agent: Agent, list: ServerList, text: string): string {
  const settings = settingsIn(agent, list.path, text);
  const after = agent.mcp!.format === "toml"
    ? editedToml(list, text, (editor) => editor.remove([...list.at, SERVER_NAME]))
    : withoutJsonEntry(list, text, settings);
  checkEdit(agent, list, settings, after, undefined);
  return after;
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
