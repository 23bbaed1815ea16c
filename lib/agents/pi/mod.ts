import type { Agent } from "../agent.ts";

export const pi: Agent = {
  name: "pi",
  label: "Pi",
  hashFrom: "end",
  version: 1,
  homes: { usual: "~/.pi/agent" },
  roots: () => [],
  list: () => [],
  read() {},
  resume: ({ id }, flags) => ({ argv: ["pi", "--session", id, ...flags], env: {} }),
};
