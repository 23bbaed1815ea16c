import type { AgentProfile } from "../agent.ts";

export const profile: AgentProfile = {
  name: "droid",
  label: "Droid",
  hashFrom: "start",
  version: 1,
  homes: { usual: "~/.factory" },
  roots: () => [],
  cannotBeKept: true,
  load: async () => (await import("lib/agents/droid/mod.ts")).droid,
};
