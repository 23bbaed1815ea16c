import { namesIn } from "../../core/files.ts";
import type { Entry } from "../source.ts";

export const ROLLOUT_FOLDERS: string[] = ["sessions", "archived_sessions"];

const ROLLOUT_NAME =
  /(?:^|\/)rollout-(?:\d{4}-\d\d-\d\d(?:T\d\d-\d\d-\d\d)?-)?([^/_]+)(?:_([^/]+?))?\.jsonl(?:\.zst)?$/;

/** The thread that a rollout's name gives, and the segment if the file continues it after a rewind. */
export function parseRolloutName(path: string): { thread: string; segment?: string } | undefined {
  const parts = ROLLOUT_NAME.exec(path);
  return parts ? { thread: parts[1], segment: parts[2] } : undefined;
}

/** Rollouts lie in folders by year, month and day, or flat once archived. */
export function listFolder({ path: folder }: Entry): Entry[] {
  return namesIn(folder).flatMap((name): Entry[] => {
    const path = `${folder}/${name}`;
    const session = parseRolloutName(name)?.thread;
    return session ? [{ path, kind: "file", session }] : /^\d+$/.test(name) ? [{ path, kind: "folder" }] : [];
  });
}

export function allRollouts(home: string): string[] {
  const below = (entry: Entry): string[] => entry.kind === "file" ? [entry.path] : listFolder(entry).flatMap(below);
  return ROLLOUT_FOLDERS.flatMap((name) => below({ path: `${home}/${name}`, kind: "folder" }));
}
