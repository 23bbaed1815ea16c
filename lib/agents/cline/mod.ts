import type { Agent } from "../agent.ts";
import { profile } from "./profile.ts";

export const cline: Agent = {
  ...profile,
  list: () => [],
  read() {},
  resume: ({ id }, flags) => ({ argv: ["cline", "--id", id, ...flags], env: {} }),
};
