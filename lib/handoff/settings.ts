import { findRepository, type Repository } from "../repository.ts";
import { askGit } from "./git.ts";
import type { Mark } from "./reconcile.ts";

export const ON_KEY: string = "xmarks.log";
export const SINCE_KEY: string = "xmarks.logSince";

export interface Settings {
  isOn: boolean;
  /** When it was turned on. Older commits get no stub. */
  since?: Mark;
}

/** What git's config says in `dir`. A clone cannot bring any of it along. */
export function settingsIn(dir: string): Settings {
  const lines = askGit(dir, "config", "--get-regexp", "^xmarks\\.log")?.split("\n") ?? [];
  const valueOf = (key: string): string[] | undefined =>
    lines.map((line) => line.split(" ")).findLast(([name]) => name === key.toLowerCase())?.slice(1);
  const [time, head] = valueOf(SINCE_KEY) ?? [];
  return {
    isOn: /^(?:true|yes|on|1)$/i.test(valueOf(ON_KEY)?.[0] ?? ""),
    since: Date.parse(time) ? { time: Date.parse(time), head } : undefined,
  };
}

/** The repository around `dir`, if it has handoff logs turned on. */
export function turnedOnAt(dir: string): { repository: Repository; settings: Settings } | undefined {
  const repository = findRepository(dir);
  const settings = repository && settingsIn(repository.root);
  return repository && settings?.isOn ? { repository, settings } : undefined;
}
