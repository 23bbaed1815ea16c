// Adds xmarks to a folder of git hooks and removes it again, while the hooks that are already there keep working.
import { unlessMissing } from "../core/errors.ts";
import {
  isSymlink,
  makeDir,
  namesIn,
  readBytes,
  readText,
  removePath,
  statOf,
  toBytes,
  toText,
  writeAtomic,
} from "../core/files.ts";
import { basename, isWindows, programPath } from "../core/paths.ts";
import { quoteWithHome } from "../core/quote.ts";
import { trackedIn } from "./git.ts";

/** The last two are needed because git does not run post-commit after a merge or at the end of a rebase. */
export const HOOKS: string[] = ["post-commit", "post-merge", "post-rewrite"];

const MARKER = "# xmarks log";
const OUR_LINE = /^.* # xmarks log\r?\n/gm;
const EARLIER_LINES = /(?:^\r?\n)?^# bohe-session-log: .*\r?\n|^[^#\n]*\.bohe-session-log\/post-commit\.sh.*\r?\n?/gm;
const SHELL_SCRIPT = /^#!.*\b(?:ba|da|k|z)?sh(?: [^\r\n]*)?\n/;
const OUR_HEADER = "#!/bin/sh\n# Written by xmarks log init.\n";

/** The line that calls xmarks. It cannot fail, prints nothing and leaves stdin alone. */
function hookLine(hook: string, isShared: boolean): string {
  const program = quoteWithHome(programPath("xmarks-hook"));
  const reasonsToSkip = [
    `[ ! -x ${program} ]`,
    // A rebase is handled once, at its end, and an amend by post-commit.
    hook === "post-commit" && '[ -d "${GIT_DIR:-.git}/rebase-merge" ]',
    hook === "post-rewrite" && '[ "${1-}" = amend ]',
    isShared && '[ "$(git config --bool xmarks.log)" != true ]',
  ];
  const call = `${program} git ${hook} </dev/null >/dev/null 2>&1`;
  return `${[...reasonsToSkip, call, ":"].filter(Boolean).join(" || ")} ${MARKER}\n`;
}

/**
 * Where existing hooks that are not shell scripts are moved. It is next to `folder`, so their relative paths still
 * work.
 */
export function asideOf(folder: string): string {
  return `${folder}.before-xmarks`;
}

/**
 * Adds xmarks to the hooks in `folder`. `isShared` says that other repositories use the folder too. The result lists
 * the hooks that were left alone because git tracks them.
 */
export function addHooks(folder: string, isShared: boolean): { tracked: string[]; replacedEarlier: boolean } {
  removeHooks(folder);
  makeDir(folder, 0o777);
  const tracked = HOOKS.filter(trackedIn(folder));
  let replacedEarlier = false;
  for (const hook of HOOKS.filter((name) => !tracked.includes(name))) {
    const path = `${folder}/${hook}`;
    const line = hookLine(hook, isShared);
    replacedEarlier = edit(path, (text) => text.replace(EARLIER_LINES, "")) || replacedEarlier;
    const runs = isWindows || (statOf(path)?.mode ?? 0) & 0o100;
    if (runs && edit(path, (text) => text.replace(SHELL_SCRIPT, (first) => first + line))) continue;
    const hasOther = isSymlink(path) || statOf(path);
    if (hasOther) moveAside(folder, hook);
    writeAtomic(path, OUR_HEADER + line + (hasOther ? handOver(hook) : ""), 0o755);
  }
  return { tracked, replacedEarlier };
}

/** Returns whether xmarks was there. */
export function removeHooks(folder: string): boolean {
  const aside = asideOf(folder);
  const isTracked = trackedIn(folder);
  const found = HOOKS.filter((hook) => {
    const path = `${folder}/${hook}`;
    if (isTracked(hook) || !edit(path, (text) => text.replace(OUR_LINE, ""))) return false;
    const rest = readText(path)!;
    if (rest === OUR_HEADER) removePath(path);
    else if (rest === OUR_HEADER + handOver(hook)) unlessMissing(() => Deno.renameSync(`${aside}/${hook}`, path));
    return true;
  });
  for (const name of HOOKS.some((hook) => statOf(`${aside}/${hook}`)) ? [] : namesIn(aside)) {
    const link = `${aside}/${name}`;
    if (isSymlink(link) && Deno.readLinkSync(link) === siblingLink(folder, name)) Deno.removeSync(link);
  }
  if (namesIn(aside).length === 0) removePath(aside);
  return found.length > 0;
}

function handOver(hook: string): string {
  return `other=$(cd "\${0%/*}" && pwd -P)${asideOf("")}/${hook}\n[ ! -x "$other" ] || exec "$other" "$@"\n`;
}

/** Changes a regular text file. Returns whether that made a difference. */
function edit(path: string, change: (text: string) => string): boolean {
  const bytes = isSymlink(path) ? undefined : readBytes(path);
  const text = bytes && toText(bytes);
  if (!text || toBytes(text).length !== bytes.length || change(text) === text) return false;
  writeAtomic(path, change(text), "keep");
  return true;
}

function siblingLink(folder: string, name: string): string {
  return `../${basename(folder)}/${name}`;
}

/**
 * Moves a hook to `asideOf(folder)`, with symlinks to its old neighbours, since hooks load helpers from their folder.
 */
function moveAside(folder: string, hook: string): void {
  const aside = asideOf(folder);
  makeDir(aside, 0o777);
  Deno.renameSync(`${folder}/${hook}`, `${aside}/${hook}`);
  for (const name of isWindows ? [] : namesIn(folder)) {
    if (HOOKS.includes(name) || name.endsWith(".sample") || namesIn(aside).includes(name)) continue;
    Deno.symlinkSync(siblingLink(folder, name), `${aside}/${name}`);
  }
}
