import type { AgentProfile, HomeRules } from "../agent.ts";

export const HOME_VARIABLE: string = "CURSOR_CONFIG_DIR";

export const CURSOR_HOMES: HomeRules = {
  usual: "~/.cursor",
  variables: [{ name: HOME_VARIABLE }, { name: "XDG_CONFIG_HOME", below: "cursor" }],
};

export const profile: AgentProfile = {
  name: "cursor",
  label: "Cursor",
  hashFrom: "start",
  version: 2,
  homes: CURSOR_HOMES,
  roots: (home) => ["projects", "chats"].map((role) => ({ path: `${home}/${role}`, kind: "folder", role })),
  sessionVariables: ["CURSOR_CONVERSATION_ID"],
  cannotBeKept: true,
  load: async () => (await import("lib/agents/cursor/mod.ts")).cursor,
};
