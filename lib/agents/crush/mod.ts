import type { Agent } from "../agent.ts";

export const crush: Agent = {
  name: "crush",
  label: "Crush",
  hashFrom: "start",
  version: 1,
  homes: { usual: "~/.local/share/crush" },
  roots: () => [],
  list: () => [],
  read() {},
  resume: ({ id }, flags) => ({ argv: ["crush", "--session", id, ...flags], env: {} }),
};
