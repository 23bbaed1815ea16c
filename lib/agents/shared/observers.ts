import { homeDir, isWithin } from "../../core/paths.ts";

/** Hidden folders in which people do work: their settings, and the checkouts that a host makes for them. */
const WORKED_IN = /worktree|workspace|\/\.(?:config|dotfiles|emacs\.d|n?vim)(?:\/|$)/i;

/** A tool that watches other sessions runs its own in a hidden folder, to keep them out of the user's projects. */
export function isToolsOwn(dir: string): boolean {
  const path = isWithin(dir, homeDir()) ? dir.slice(homeDir().length) : dir;
  return path.includes("/.") && !WORKED_IN.test(path);
}
