import { namesIn } from "../../core/files.ts";
import type { Entry } from "../source.ts";

export const ROLLOUT_FOLDERS: string[] = ["sessions", "archived_sessions"];

const UUID = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}";
const ROLLOUT_NAME = /(?:^|\/)rollout-(?:\d{4}-\d\d-\d\d(?:T\d\d-\d\d-\d\d)?-)?([^/]+)\.(?:json|jsonl|jsonl\.zst)$/;
const SET_ASIDE = /(?<=\.jsonl)(?:~|\.(?:superseded|orphaned|conflict|backup|bak|old|orig)[\w-]*)$/;
const IDS = new RegExp(`^(${UUID}|[^_. ]+)(?:_(${UUID}))?(.*)`, "s");

export interface RolloutName {
  thread: string;
  /** Set if the file continues the thread after a rewind. */
  segment?: string;
  /** A file manager or a program that syncs folders has added to the name. */
  isStray: boolean;
}

export function parseRolloutName(path: string): RolloutName | undefined {
  const original = path.replace(SET_ASIDE, "");
  const ids = IDS.exec(ROLLOUT_NAME.exec(original)?.[1] ?? "");
  // Only the first releases wrote rollouts as `.json`. With a later form of name, such a file is not a transcript.
  if (!ids || (path.endsWith(".json") && /rollout-[\d-]{10}T[^/]*$/.test(path))) return undefined;
  return { thread: ids[1], segment: ids[2], isStray: ids[3] !== "" || original !== path };
}

/** Rollouts lie in folders by year, month and day, or flat if they are archived or from the first releases. */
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
