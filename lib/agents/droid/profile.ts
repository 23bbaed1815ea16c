import type { AgentProfile } from "../agent.ts";
import { open } from "./open.ts";

/** It stands in for HOME: the agent's folder is `.factory` below it. */
export const HOME_VARIABLE: string = "FACTORY_HOME_OVERRIDE";
export const SESSIONS: string = "sessions";

export const profile: AgentProfile = {
  name: "droid",
  label: "Droid",
  hashFrom: "start",
  version: 1,
  homes: { usual: "~/.factory", variables: [{ name: HOME_VARIABLE, below: ".factory" }], accountIsParent: true },
  // Droid has no variable for this purpose, but the process that runs its tools sets this one.
  presenceVariable: "FACTORY_DISABLE_SETTINGS_PERSISTENCE",
  roots: (home) => [{ path: `${home}/${SESSIONS}`, kind: "folder", role: "projects" }],
  open,
  load: async () => (await import("lib/agents/droid/mod.ts")).droid,
};
