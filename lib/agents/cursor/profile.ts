import type { AgentProfile } from "../agent.ts";
import { CURSOR_HOMES } from "./layout.ts";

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
