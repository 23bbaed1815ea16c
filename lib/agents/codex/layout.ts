import { namesIn, statOf } from "../../files.ts";
import { settledStamp, UNSETTLED } from "../../stamps.ts";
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

const listed = new Map<string, { stamp: number; rollouts: string[]; folders: string[] }>();

/** A pass over many sessions asks again for each, so only folders that changed are listed again. */
function rolloutsBelow(folder: string): string[] {
  const stamp = settledStamp(statOf(folder));
  if (stamp === UNSETTLED || listed.get(folder)?.stamp !== stamp) {
    const entries = listFolder({ path: folder, kind: "folder" });
    const paths = (wanted: Entry["kind"]): string[] => entries.flatMap(({ kind, path }) => kind === wanted ? path : []);
    listed.set(folder, { stamp, rollouts: paths("file"), folders: paths("folder") });
  }
  const { rollouts, folders } = listed.get(folder)!;
  return rollouts.concat(...folders.map(rolloutsBelow));
}

export function allRollouts(home: string): string[] {
  return ROLLOUT_FOLDERS.flatMap((name) => rolloutsBelow(`${home}/${name}`));
}
