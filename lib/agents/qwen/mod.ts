import type { Agent } from "../agent.ts";
import { profile } from "./profile.ts";

export const qwen: Agent = {
  ...profile,
  list: () => [],
  read() {},
  resume: ({ id }, flags) => ({ argv: ["qwen", "--resume", id, ...flags], env: {} }),
};
