import type { Agent } from "../agent.ts";

export const kimi: Agent = {
  name: "kimi",
  label: "Kimi Code",
  hashFrom: "start",
  version: 1,
  homes: { usual: "~/.kimi-code" },
  roots: () => [],
  list: () => [],
  read() {},
  resume: ({ id }, flags) => ({ argv: ["kimi", "--session", id, ...flags], env: {} }),
};
