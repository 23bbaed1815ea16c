import type { AgentProfile } from "../agent.ts";
import { KIMI_HOMES, SESSIONS } from "./home.ts";

export const profile: AgentProfile = {
  name: "kimi",
  label: "Kimi Code",
  // Every id begins with `session_` or `ses_`.
  hashFrom: "end",
  version: 1,
  homes: KIMI_HOMES,
  roots: (home) => [{ path: `${home}/${SESSIONS}`, kind: "folder" }],
  sessionVariables: ["KIMI_CODE_SESSION_ID"],
  load: async () => (await import("lib/agents/kimi/mod.ts")).kimi,
};
