import type { AgentProfile } from "../agent.ts";
import { retention } from "./retention.ts";

/** It stands in for HOME: the agent's folder is `.gemini` below it. */
export const HOME_VARIABLE: string = "GEMINI_CLI_HOME";
export const USUAL_HOME: string = "~/.gemini";
export const SANDBOX_HOME: string = "~/.cache/.gemini";

export const profile: AgentProfile = {
  name: "gemini",
  label: "Gemini CLI",
  hashFrom: "start",
  version: 2,
  homes: {
    usual: USUAL_HOME,
    variables: [{ name: HOME_VARIABLE, below: ".gemini" }],
    accountIsParent: true,
    sandbox: SANDBOX_HOME,
  },
  presenceVariable: "GEMINI_CLI",
  roots: (home) => [{ path: `${home}/tmp`, kind: "folder", role: "projects" }],
  retention,
  load: async () => (await import("lib/agents/gemini/mod.ts")).gemini,
};
