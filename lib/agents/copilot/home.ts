import { homeDir } from "../../core/paths.ts";
import { homeFromEnv } from "../shared/homes.ts";

export const HOME_VARIABLE: string = "COPILOT_HOME";
/** Holds a folder for each session, named by its id. */
export const SESSIONS: string = "session-state";
export const EVENTS: string = "events.jsonl";
export const WORKSPACE: string = "workspace.yaml";

export function defaultHome(): string {
  return `${homeDir()}/.copilot`;
}

export function activeHome(): string {
  return homeFromEnv(HOME_VARIABLE) ?? defaultHome();
}
