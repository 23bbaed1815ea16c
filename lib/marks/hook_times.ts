import { makeDir, openPrivate, statOf } from "../core/files.ts";
import { dataDir, realPath } from "../core/paths.ts";
import { fingerprint } from "../core/text.ts";

function hookTimeFile(home: string): string {
  return `${dataDir()}/seen/${fingerprint(realPath(home)).toString(36)}`;
}

/** Notes that a hook fired for this agent home, as the time of an empty file. */
export function noteHookTime(home: string): void {
  makeDir(`${dataDir()}/seen`);
  openPrivate(hookTimeFile(home), { write: true, create: true, truncate: true }).close();
}

export function lastHookTime(home: string): number | undefined {
  return statOf(hookTimeFile(home))?.mtime?.getTime();
}
