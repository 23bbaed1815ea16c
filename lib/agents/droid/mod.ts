import type { Agent } from "../agent.ts";
import { profile } from "./profile.ts";

export const droid: Agent = {
  ...profile,
  list: () => [],
  read() {},
  resume: ({ id }, flags) => ({ argv: ["droid", "--resume", id, ...flags], env: {} }),
};
