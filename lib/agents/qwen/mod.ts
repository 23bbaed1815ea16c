import type { Agent } from "../agent.ts";

export const qwen: Agent = {
  name: "qwen",
  label: "Qwen Code",
  hashFrom: "start",
  version: 1,
  homes: { usual: "~/.qwen" },
  roots: () => [],
  list: () => [],
  read() {},
  resume: ({ id }, flags) => ({ argv: ["qwen", "--resume", id, ...flags], env: {} }),
};
