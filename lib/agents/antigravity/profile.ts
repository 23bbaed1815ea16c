import type { AgentProfile } from "../agent.ts";

export const profile: AgentProfile = {
  name: "antigravity",
  label: "Antigravity CLI",
  hashFrom: "start",
  version: 2,
  homes: { usual: "~/.gemini/antigravity-cli" },
  roots: (home) => [
    { path: `${home}/brain`, kind: "folder" },
    { path: `${home}/history.jsonl`, kind: "file", role: "history" },
  ],
  sessionVariables: ["ANTIGRAVITY_CONVERSATION_ID"],
  cannotBeKept: true,
  load: async () => (await import("lib/agents/antigravity/mod.ts")).antigravity,
};
