import type { Agent } from "../agent.ts";
import { profile } from "./profile.ts";

export const kimi: Agent = {
  ...profile,
  list: () => [],
  read() {},
  resume: ({ id }, flags) => ({ argv: ["kimi", "--session", id, ...flags], env: {} }),
};
