import type { AgentProfile } from "../agent.ts";
import { COPILOT_HOMES } from "./home.ts";
import { roots } from "./layout.ts";
import { open } from "./open.ts";

export const profile: AgentProfile = {
  name: "copilot",
  label: "Copilot CLI",
  hashFrom: "start",
  version: 2,
  homes: COPILOT_HOMES,
  roots,
  sessionVariables: ["COPILOT_AGENT_SESSION_ID"],
  open,
  load: async () => (await import("lib/agents/copilot/mod.ts")).copilot,
};
