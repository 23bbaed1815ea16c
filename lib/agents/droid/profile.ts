import type { AgentProfile } from "../agent.ts";

export const SESSIONS: string = "sessions";

export const profile: AgentProfile = {
  name: "droid",
  label: "Droid",
  hashFrom: "start",
  version: 1,
  homes: {
    usual: "~/.factory",
    variables: [{ name: "FACTORY_HOME_OVERRIDE", below: ".factory" }],
    accountIsParent: true,
  },
  // Droid has no variable for this purpose, but the process that runs its tools sets this one.
  presenceVariable: "FACTORY_DISABLE_SETTINGS_PERSISTENCE",
  roots: (home) => [{ path: `${home}/${SESSIONS}`, kind: "folder", role: "projects" }],
  load: async () => (await import("lib/agents/droid/mod.ts")).droid,
};
