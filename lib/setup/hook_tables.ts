import type { TomlHooks } from "../agents/hook_event.ts";
import { isSymlink, readText, removePath } from "../core/files.ts";
import { TomlEditor } from "../core/toml.ts";
import { hasBackup, type HookEdit, type HookPlan, replaceForeignFile } from "./change.ts";
import { isOurs } from "./hook_settings.ts";
import { exactText, isSame, leaveAlone, tomlSettings } from "./settings_file.ts";

/** Registers the hooks as `[[hooks]]` tables in a TOML file, or with `wanted` false, removes them. */
export function editHookTables({ path, command, wanted }: HookPlan, dialect: TomlHooks): HookEdit | undefined {
  if (!wanted && !readText(path)?.includes("xmarks-hook")) return undefined;
  const before = exactText(path);
  tomlSettings(path, before);
  const editor = new TomlEditor(before);
  const present = editor.list("hooks") ?? leaveAlone(path, "its hooks are not written as [[hooks]] tables");
  const missing = wanted ? dialect.tables(command) : [];
  for (const [nth, table] of [...present.entries()].reverse()) {
    const same = missing.findIndex((ours) => isSame(ours, table));
    if (same >= 0) missing.splice(same, 1);
    else if (isOurs(table)) editor.removeFromList("hooks", nth);
  }
  for (const table of missing) editor.addToList("hooks", table);

  if (editor.text === before) return undefined;
  const wasOursAlone = !editor.text.trim() && !hasBackup(path) && !isSymlink(path);
  return { apply: () => wasOursAlone ? removePath(path) : replaceForeignFile(path, editor.text, wanted) };
}
