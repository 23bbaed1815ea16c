import { findRepository, type Repository } from "../core/repository.ts";
import { askGit, runGit } from "./git.ts";
import type { Mark } from "./reconcile.ts";

/** A directory in which only the user's and the system's config apply. */
export const NO_REPOSITORY: string = "/";
export const HOOKS_PATH_KEY: string = "core.hooksPath";
export const ON_KEY: string = "xmarks.log";
export const SINCE_KEY: string = "xmarks.logSince";
export const IN_REPO_KEY: string = "xmarks.logInRepo";

export interface LogSettings {
  isOn: boolean;
  /** The files go to docs/session-log instead of ~/.xmarks. */
  inRepo: boolean;
  /** When it was turned on. Older commits get no stub. */
  since?: Mark;
}

/**
 * Reads the settings from git's config in `dir`. That is never cloned, so a repository cannot turn logs on by itself.
 */
export function logSettingsIn(dir: string): LogSettings {
  const lines = askGit(dir, "config", "--get-regexp", "^xmarks\\.log")?.split("\n") ?? [];
  const valueOf = (key: string): string[] | undefined =>
    lines.map((line) => line.split(" ")).findLast(([name]) => name === key.toLowerCase())?.slice(1);
  const isTrue = (key: string): boolean => /^(?:true|yes|on|1)$/i.test(valueOf(key)?.[0] ?? "");
  const [time, head] = valueOf(SINCE_KEY) ?? [];
  return {
    isOn: isTrue(ON_KEY),
    inRepo: isTrue(IN_REPO_KEY),
    since: Date.parse(time) ? { time: Date.parse(time), head } : undefined,
  };
}

/** The repository around `dir`, if it has handoff logs turned on. */
export function turnedOnAt(dir: string): { repository: Repository; settings: LogSettings } | undefined {
  const repository = findRepository(dir);
  const settings = repository && logSettingsIn(repository.root);
  return repository && settings?.isOn ? { repository, settings } : undefined;
}

export function globalValue(key: string): string | undefined {
  return askGit(NO_REPOSITORY, "config", "--global", key);
}

export function isOnEverywhere(): boolean {
  return globalValue(ON_KEY) === "true";
}

export function unsetKeys(dir: string, scope: string, ...keys: string[]): void {
  for (const key of keys) {
    if (askGit(dir, "config", scope, key) !== undefined) runGit(dir, "config", scope, "--unset-all", key);
  }
}
