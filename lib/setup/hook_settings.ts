import { parse as parseJsonc } from "@std/jsonc/parse";
import type { JsonHooks } from "../agents/hook_event.ts";
import { isSymlink, readText, removePath } from "../core/files.ts";
import { asArray, asObject, asText, isObject, type JsonObject } from "../core/json.ts";
import { hasBackup, type HookEdit, type HookPlan, replaceForeignFile } from "./change.ts";
import { JsonEditor, type JsonPath } from "./json_editor.ts";
import { exactText, isSame, jsonSettings, leaveAlone } from "./settings_file.ts";

/** A command that does nothing but run our hook or one of the earlier release's. */
const OUR_COMMAND =
  /^(?:[^;&|\n]*[/\\]|'.*\/)?(?:xmarks-hook|(?:x|agent)marks-(?:sessionend|userpromptsubmit|posttooluse))(?:\.exe)?["']?(?: \w+)*$/;

export function isOurs(hook: unknown): boolean {
  return OUR_COMMAND.test(commandOf(hook).replace(/^\[ ! -x .*? \] \|\| exec /, "").replace(/^"\$HOME"/, ""));
}

function commandOf(hook: unknown): string {
  const { command, bash } = asObject(hook);
  return asText(command) ?? asText(bash) ?? "";
}

/** The variables that the user has put before our command in these entries, which new entries will lack. */
function variablesIn(entries: unknown[]): string[] {
  const hooks = entries.flatMap((entry) => [entry, ...asArray(asObject(entry).hooks)]).filter(isOurs);
  return [...new Set(hooks.flatMap((hook) => commandOf(hook).match(/(?<=^|\s)\w+(?==)/g) ?? []))];
}

/** Registers the hooks in a JSON file, or with `wanted` false, removes them. Earlier xmarks hooks go either way. */
export function editJsonHooks({ label, path, command, wanted }: HookPlan, dialect: JsonHooks): HookEdit | undefined {
  const { hooks, ...required } = dialect.settings(command);
  const before = readSettings(path, wanted, Object.keys(hooks), dialect.allowsComments ? undefined : label);
  if (before === undefined) return undefined;

  const editor = new JsonEditor(before);
  const valueAt = (at: JsonPath): unknown => valueIn(editor, at);
  const removeIfEmptied = (at: JsonPath, had: number): void => {
    if (had > 0 && Object.keys(valueAt(at) as object).length === 0) editor.remove(at);
  };

  const events = Object.entries(asObject(valueAt(["hooks"])));
  for (const [event, entries] of events) {
    const ours = wanted && Object.hasOwn(hooks, event) ? hooks[event] : [];
    setOurEntries(editor, ["hooks", event], ours);
    removeIfEmptied(["hooks", event], asArray(entries).length);
  }
  if (wanted) {
    for (const [key, value] of Object.entries({ ...required, hooks: {} })) {
      if (valueAt([key]) === undefined) editor.append([], value, key);
    }
    for (const [event, entries] of Object.entries(hooks)) {
      if (valueAt(["hooks", event]) === undefined) editor.append(["hooks"], entries, event);
    }
  } else removeIfEmptied(["hooks"], events.length);

  if (editor.text === before) return undefined;
  const wasOursAlone = !wanted && !hasBackup(path) && isSame(valueAt([]), required) && !isSymlink(path);
  const dropped = wanted ? variablesIn(events.flatMap(([, entries]) => asArray(entries))) : [];
  return {
    remark: dropped.length > 0 ? `, without their ${dropped.join(" and ")}; use config.jsonc for settings` : "",
    apply: () => wasOursAlone ? removePath(path) : replaceForeignFile(path, editor.text, wanted),
  };
}

/**
 * Another settings file may replace the hooks of an event, so our entries must be in that file's events too. No event
 * is added to it or removed from it.
 */
export function editOverridingHooks(
  { label, path, command, wanted }: HookPlan,
  dialect: JsonHooks,
): HookEdit | undefined {
  const before = exactText(path);
  if (wanted ? !before.trim() : !before.includes("xmarks-hook")) return undefined;
  const editor = new JsonEditor(before);
  const ours = new Map(wanted ? Object.entries(dialect.settings(command).hooks) : []);
  for (
    const [event, entries] of Object.entries(jsonSettings(path, before, dialect.allowsComments ? undefined : label))
  ) {
    if (Array.isArray(entries)) setOurEntries(editor, [event], ours.get(event) ?? []);
  }
  return editor.text === before ? undefined : { apply: () => replaceForeignFile(path, editor.text, wanted) };
}

function valueIn(editor: JsonEditor, at: JsonPath): unknown {
  return at.reduce(
    (value, step) => (value as JsonObject | undefined)?.[step],
    parseJsonc(editor.text.trim()) as unknown,
  );
}

/** Makes `ours` the only entries of xmarks in one event's list. Those that are there already keep their place. */
function setOurEntries(editor: JsonEditor, list: JsonPath, ours: JsonObject[]): void {
  const missing = [...ours];
  for (const [at, entry] of [...asArray(valueIn(editor, list)).entries()].reverse()) {
    const nested = asArray(asObject(entry).hooks);
    const same = missing.findIndex((each) => isSame(each, entry));
    if (same >= 0) missing.splice(same, 1);
    else if (isOurs(entry) || (nested.length > 0 && nested.every(isOurs))) editor.remove([...list, at]);
    else {
      for (const [nth, hook] of [...nested.entries()].reverse()) {
        if (isOurs(hook)) editor.remove([...list, at, "hooks", nth]);
      }
    }
  }
  for (const entry of missing) editor.append(list, entry);
}

/** The file's text, checked. Undefined when there is nothing to remove from it. */
function readSettings(path: string, wanted: boolean, events: string[], strictReader?: string): string | undefined {
  if (!wanted && !/(?:x|agent)marks-/.test(readText(path) ?? "")) return undefined;
  const text = exactText(path);
  if (!text.trim()) return "{}\n";
  const settings = jsonSettings(path, text, strictReader);
  const { hooks = {} } = settings;
  if (!isObject(hooks) || events.some((event) => event in hooks && !Array.isArray(hooks[event]))) {
    leaveAlone(path, 'its "hooks" is not an object of lists');
  }
  return text;
}
