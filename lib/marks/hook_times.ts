import { makeDir, openPrivate, statOf } from "../core/files.ts";
import { dataDir, realPath } from "../core/paths.ts";
import { fingerprint } from "../core/text.ts";

function sightingFile(home: string): string {
  return `${dataDir()}/seen/${fingerprint(realPath(home)).toString(36)}`;
}

/** Notes that a hook fired for this agent home, as the time of an empty file. */
export function noteSighting(home: string): void {
  makeDir(`${dataDir()}/seen`);
  openPrivate(sightingFile(home), { write: true, create: true, truncate: true }).close();
}

export function lastSighting(home: string): number | undefined {
  return statOf(sightingFile(home))?.mtime?.getTime();
}
