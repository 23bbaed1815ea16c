import { absolute, env } from "../../core/paths.ts";
import type { AgentProfile } from "../agent.ts";
import { usualHome } from "../shared/homes.ts";
import type { Entry } from "../source.ts";
import { COPILOT_HOMES, HISTORY, SESSIONS } from "./home.ts";

export const profile: AgentProfile = {
  name: "copilot",
  label: "Copilot CLI",
  hashFrom: "start",
  version: 2,
  homes: COPILOT_HOMES,
  roots,
  sessionVariables: ["COPILOT_AGENT_SESSION_ID"],
  load: async () => (await import("lib/agents/copilot/mod.ts")).copilot,
};

/** Older releases put their sessions below `XDG_STATE_HOME` if that was set. Newer ones move them from there. */
function roots(home: string): Entry[] {
  const stateHome = home === usualHome(COPILOT_HOMES) && env("XDG_STATE_HOME");
  return [...new Set([home, stateHome ? absolute(`${stateHome}/.copilot`) : home])].flatMap((base): Entry[] => [
    { path: `${base}/${SESSIONS}`, kind: "folder" },
    { path: `${base}/${HISTORY}`, kind: "folder", role: "history", companions: [`${base}/${SESSIONS}`] },
  ]);
}
