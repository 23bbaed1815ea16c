import type { Agent } from "../agent.ts";
import { profile } from "./profile.ts";

export const pi: Agent = {
  ...profile,
  list: () => [],
  read() {},
  resume: ({ id }, flags) => ({ argv: ["pi", "--session", id, ...flags], env: {} }),
};
