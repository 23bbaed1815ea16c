import { readText, removePath, statOf, writeAtomic } from "../core/files.ts";
import type { HookEdit } from "./change.ts";
import { leaveAlone } from "./settings_file.ts";

/** Writes or removes hooks that are a script each. A file of the user's with the same name is never touched. */
export function editHookScripts(scripts: Record<string, string>, wanted: boolean): HookEdit | undefined {
  const due = Object.entries(scripts).filter(([path, text]) => {
    const present = readText(path);
    const isOurs = present?.includes("xmarks-hook");
    if (wanted && present !== undefined && !isOurs) leaveAlone(path, "it is a hook of your own; rename it");
    return wanted ? present !== text || lacksPermission(path, text) : isOurs;
  });
  if (due.length === 0) return undefined;
  return {
    remark: due.length > 1 ? " and beside it" : "",
    apply(): void {
      for (const [path, text] of due) {
        if (wanted) writeAtomic(path, text, isProgram(text) ? 0o700 : 0o600);
        else removePath(path);
      }
    },
  };
}

function isProgram(text: string): boolean {
  return text.startsWith("#!");
}

/** A copy of the home, or a checkout of dotfiles, may have lost the permission to run it. */
function lacksPermission(path: string, text: string): boolean {
  return isProgram(text) && !((statOf(path)?.mode ?? 0o100) & 0o100);
}
