import { UserError } from "../core/errors.ts";
import { statOf } from "../core/files.ts";
import { absolute, basename, configFile, env, homeDir, portable } from "../core/paths.ts";
import type { Settings } from "../core/settings.ts";
import { earlierSetting } from "../legacy/agent_history.ts";
import { type Shell, shellNote, SHELLS } from "./shell_note.ts";
import { bash } from "./shells/bash.ts";
import { fish } from "./shells/fish.ts";
import type { HistoryFormat } from "./shells/format.ts";
import { zsh } from "./shells/zsh.ts";

export const HISTORY_FORMATS: Record<Shell, HistoryFormat> = { zsh, bash, fish };

/** The history that commands are flushed into. */
export interface Target {
  shell: Shell;
  format: HistoryFormat;
  path: string;
  /** The shell's options from its `ShellNote`. Empty if there is none. */
  options: string[];
  /** How many entries a new shell loads. Absent if that is unknown or unlimited. */
  size?: number;
}

/** There is no history to write to. That is no failure unless the user asked for a flush. */
export class NoHistory extends UserError {}

export function flushesByItself(settings: Settings): boolean {
  return settings.get("history.flush") !== "off" && !settings.isUnclear("history.flush");
}

function shellNamedIn(path: string | undefined): Shell | undefined {
  return path ? SHELLS.find((shell) => basename(portable(path)).includes(shell)) : undefined;
}

/** The shell whose history changed last. It is used when SHELL is something like /bin/sh, which says nothing. */
function lastUsedShell(): Shell | undefined {
  const used = (shell: Shell): number =>
    statOf(shellNote(shell)?.path ?? HISTORY_FORMATS[shell].defaultPath())?.mtime?.getTime() ?? 0;
  return SHELLS.filter(used).sort((a, b) => used(b) - used(a))[0];
}

export function findTarget(settings: Settings): Target {
  for (const key of ["history.shell", "history.path"] as const) {
    if (settings.isUnclear(key)) throw new UserError(`${key} cannot be read; correct ${configFile()}`);
  }
  const ownPath = settings.get("history.path") || undefined;
  const loginShell = shellNamedIn(env("SHELL"));
  const earlierPath = earlierSetting("history_path");
  const earlierShell = shellNamedIn(earlierSetting("shell")) ?? shellNamedIn(earlierPath) ?? loginShell;
  const shell = settings.get("history.shell") ?? shellNamedIn(ownPath) ?? earlierShell ?? lastUsedShell();
  if (!shell) throw new NoHistory(`SHELL is not zsh, bash or fish; set history.shell in ${configFile()}`);

  const format = HISTORY_FORMATS[shell];
  const note = shellNote(shell);
  const exported = shell === loginShell && shell !== "fish" ? env("HISTFILE") : undefined;
  const chosen = ownPath ?? (shell === earlierShell ? earlierPath : undefined) ?? note?.path ?? exported;
  const path = chosen === undefined ? format.defaultPath() : chosen && absolute(expandHome(chosen), homeDir());
  if (path === "" || statOf(path)?.isCharDevice) {
    throw new NoHistory(`this ${shell} saves no history; set HISTFILE, or history.path in ${configFile()}`);
  }
  return { shell, format, path, options: note?.options ?? [], size: note?.path === path ? note.size : undefined };
}

function expandHome(path: string): string {
  return path.replace(/^\$(?:HOME|\{HOME\})(?=\/)/, "~");
}
