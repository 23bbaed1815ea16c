import type { AgentProfile } from "../agent.ts";

export const profile: AgentProfile = {
  name: "crush",
  label: "Crush",
  hashFrom: "start",
  version: 1,
  homes: { usual: "~/.local/share/crush" },
  roots: () => [],
  cannotBeKept: true,
  load: async () => (await import("lib/agents/crush/mod.ts")).crush,
};
