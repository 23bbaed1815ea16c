// Which folders the index follows, and what its rows mean, depends on the surroundings of the command that refreshed
// it. Checking that those are the same is far quicker than asking every agent for its homes again.
import { siblingNames } from "../agents/shared/homes.ts";
import { CWD_GONE, env, workingDirIfAny } from "../core/paths.ts";
import { config } from "../core/settings.ts";
import { zoneOffsets } from "../core/time.ts";
import type { Index } from "./db/database.ts";

function surroundings(variables: string[]): string {
  const dir = variables.includes(CWD_GONE) && workingDirIfAny();
  return JSON.stringify([variables, variables.map(env), dir, [...config().values], siblingNames(), zoneOffsets()]);
}

/** `variables` are those that decided what to follow. */
export function storePremises(index: Index, variables: string[]): void {
  index.setMeta("premises", surroundings(variables));
}

export function premisesHold(index: Index): boolean {
  const stored = index.meta("premises");
  return stored !== undefined && stored === surroundings(JSON.parse(stored)[0]);
}
