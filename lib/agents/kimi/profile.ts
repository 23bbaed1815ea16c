import type { AgentProfile } from "../agent.ts";

export const profile: AgentProfile = {
  name: "kimi",
  label: "Kimi Code",
  hashFrom: "start",
  version: 1,
  homes: { usual: "~/.kimi-code" },
  roots: () => [],
  cannotBeKept: true,
  load: async () => (await import("lib/agents/kimi/mod.ts")).kimi,
};
