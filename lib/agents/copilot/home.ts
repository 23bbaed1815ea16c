import type { HomeRules } from "../agent.ts";

/** Holds a folder for each session, named by its id. */
export const SESSIONS: string = "session-state";
/** Holds the sessions of the first releases. */
export const HISTORY: string = "history-session-state";
export const EVENTS: string = "events.jsonl";
export const WORKSPACE: string = "workspace.yaml";

export const COPILOT_HOMES: HomeRules = {
  usual: "~/.copilot",
  variables: [{ name: "COPILOT_HOME" }],
  accountMarker: SESSIONS,
};
