import type { AgentProfile } from "../agent.ts";

export const profile: AgentProfile = {
  name: "cline",
  label: "Cline",
  hashFrom: "end",
  version: 1,
  homes: { usual: "~/.cline" },
  roots: () => [],
  cannotBeKept: true,
  load: async () => (await import("lib/agents/cline/mod.ts")).cline,
};
