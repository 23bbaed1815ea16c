import type { AgentProfile } from "../agent.ts";
import { QWEN_HOMES } from "./home.ts";

export const profile: AgentProfile = {
  name: "qwen",
  label: "Qwen Code",
  hashFrom: "start",
  version: 1,
  homes: QWEN_HOMES,
  roots: (home) => [{ path: `${home}/projects`, kind: "folder", role: "projects" }],
  sessionVariables: ["QWEN_CODE_SESSION_ID"],
  presenceVariable: "QWEN_CODE",
  sweeps: (path) => path.includes("/subagents/"),
  load: async () => (await import("lib/agents/qwen/mod.ts")).qwen,
};
