import type { AgentProfile } from "../agent.ts";

export const profile: AgentProfile = {
  name: "pi",
  label: "Pi",
  hashFrom: "end",
  version: 1,
  homes: { usual: "~/.pi/agent" },
  roots: () => [],
  cannotBeKept: true,
  load: async () => (await import("lib/agents/pi/mod.ts")).pi,
};
