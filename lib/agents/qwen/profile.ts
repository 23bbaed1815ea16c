import type { AgentProfile } from "../agent.ts";

export const profile: AgentProfile = {
  name: "qwen",
  label: "Qwen Code",
  hashFrom: "start",
  version: 1,
  homes: { usual: "~/.qwen" },
  roots: () => [],
  cannotBeKept: true,
  load: async () => (await import("lib/agents/qwen/mod.ts")).qwen,
};
