import { absolute, dirname } from "../../core/paths.ts";
import type { Agent } from "../agent.ts";
import { hooks } from "./hooks.ts";
import { keeping } from "./keeping.ts";
import { listFolder } from "./layout.ts";
import { mcp } from "./mcp.ts";
import { open } from "./open.ts";
import { HOME_VARIABLE, profile, SANDBOX_HOME, USUAL_HOME } from "./profile.ts";

export const gemini: Agent = {
  ...profile,
  open,
  list: listFolder,
  read: async (reading) => (await import("lib/agents/gemini/transcript.ts")).readTranscript(reading),
  resume: ({ id, home }, flags) => ({
    argv: ["gemini", ...home === absolute(SANDBOX_HOME) ? ["--sandbox"] : [], "--resume", id, ...flags],
    env: { [HOME_VARIABLE]: [USUAL_HOME, SANDBOX_HOME].some((own) => absolute(own) === home) ? null : dirname(home) },
  }),
  start: (prompt, flags) => ({ argv: ["gemini", ...flags, `--prompt-interactive=${prompt}`], env: {} }),
  mcp,
  skillsDir: (home) => `${home}/skills`,
  hooks,
  keeping,
};
