import type { Agent } from "../agent.ts";
import { profile } from "./profile.ts";

export const crush: Agent = {
  ...profile,
  list: () => [],
  read() {},
  resume: ({ id }, flags) => ({ argv: ["crush", "--session", id, ...flags], env: {} }),
};
