import type { AgentProfile } from "../agent.ts";
import { CLAUDE_HOMES } from "./home.ts";
import { retention } from "./retention.ts";

export const profile: AgentProfile = {
  name: "claude",
  label: "Claude Code",
  hashFrom: "start",
  version: 2,
  homes: CLAUDE_HOMES,
  activityFiles: (home) => [`${home}/history.jsonl`],
  roots: (home) => [{ path: `${home}/projects`, kind: "folder", role: "projects" }],
  sessionVariables: ["CLAUDE_CODE_SESSION_ID"],
  retention,
  load: async () => (await import("lib/agents/claude/mod.ts")).claude,
};
