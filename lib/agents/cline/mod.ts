import type { Agent } from "../agent.ts";

export const cline: Agent = {
  name: "cline",
  label: "Cline",
  hashFrom: "end",
  version: 1,
  homes: { usual: "~/.cline" },
  roots: () => [],
  list: () => [],
  read() {},
  resume: ({ id }, flags) => ({ argv: ["cline", "--id", id, ...flags], env: {} }),
};
