// What xmarks saw of the transcripts of sessions that it stores something about. When a transcript is gone, only this
// can tell whether the agent let it expire or the user deleted it.
import { unlessForbidden } from "../core/errors.ts";
import { appendLine, readText, writeAtomic } from "../core/files.ts";
import { parseObject } from "../core/json.ts";
import { withLock } from "../core/lock.ts";
import { dataDir } from "../core/paths.ts";

export interface Sighting {
  /** The earliest time at which the agent may delete the transcript. Null if it never does. */
  expires: number | null;
  /** When the home was created, which tells it from another home at the same path. */
  homeBorn: number;
  /** When the transcript was found to be gone, before it could have expired. */
  removedAt?: number;
}

/** Lines are only added, and a session's last one counts. This many outdated lines make it worth rewriting. */
const SPARE_LINES = 1000;

function sightingsFile(): string {
  return `${dataDir()}/transcripts.jsonl`;
}

function storedLines(): string[] {
  return unlessForbidden(() => readText(sightingsFile()))?.split("\n").filter(Boolean) ?? [];
}

/** By the key of each session. */
export function readSightings(lines: string[] = storedLines()): Map<string, Sighting> {
  const sightings = new Map<string, Sighting>();
  for (const { session, ...sighting } of lines.map((line) => parseObject(line) ?? {})) {
    if (typeof sighting.homeBorn === "number") sightings.set(String(session), sighting as unknown as Sighting);
    else sightings.delete(String(session));
  }
  return sightings;
}

/** Stores the sightings, and forgets those that are undefined. */
export function writeSightings(changes: Map<string, Sighting | undefined>): Promise<void> {
  const linesOf = (sightings: typeof changes): string[] =>
    Array.from(sightings, ([session, sighting]) => JSON.stringify({ session, ...sighting }));
  return withLock(sightingsFile(), () => {
    const lines = [...storedLines(), ...linesOf(changes)];
    const current = readSightings(lines);
    if (lines.length <= current.size + SPARE_LINES) appendLine(sightingsFile(), linesOf(changes).join("\n"));
    else writeAtomic(sightingsFile(), linesOf(current).map((line) => `${line}\n`).join(""));
  });
}
