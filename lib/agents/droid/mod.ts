import type { Agent } from "../agent.ts";

export const droid: Agent = {
  name: "droid",
  label: "Droid",
  hashFrom: "start",
  version: 1,
  homes: { usual: "~/.factory" },
  roots: () => [],
  list: () => [],
  read() {},
  resume: ({ id }, flags) => ({ argv: ["droid", "--resume", id, ...flags], env: {} }),
};
