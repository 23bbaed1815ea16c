import type { AgentProfile } from "../agent.ts";
import { PI_HOMES, roots } from "./home.ts";

export const profile: AgentProfile = {
  name: "pi",
  label: "Pi",
  hashFrom: "end",
  version: 1,
  homes: PI_HOMES,
  roots,
  sessionVariables: ["PI_SESSION_ID"],
  // Without our extension, a command that the user runs with `!` gets only this one.
  presenceVariable: "PI_CODING_AGENT",
  load: async () => (await import("lib/agents/pi/mod.ts")).pi,
};
