import { absolute, dirname } from "../../core/paths.ts";
import type { Agent } from "../agent.ts";
import { hooks } from "./hooks.ts";
import { keeping } from "./keeping.ts";
import { listFolder } from "./layout.ts";
import { mcp } from "./mcp.ts";
import { open } from "./open.ts";

/** It stands in for HOME: the agent's folder is `.gemini` below it. */
const HOME_VARIABLE = "GEMINI_CLI_HOME";
const [USUAL_HOME, SANDBOX_HOME] = ["~/.gemini", "~/.cache/.gemini"];

export const gemini: Agent = {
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
  list: listFolder,
  read: async (reading) => (await import("lib/agents/gemini/transcript.ts")).readTranscript(reading),
  resume: ({ id, home }, flags) => ({
    argv: ["gemini", ...home === absolute(SANDBOX_HOME) ? ["--sandbox"] : [], "--resume", id, ...flags],
    env: { [HOME_VARIABLE]: [USUAL_HOME, SANDBOX_HOME].some((own) => absolute(own) === home) ? null : dirname(home) },
  }),
  start: (prompt, flags) => ({ argv: ["gemini", ...flags, `--prompt-interactive=${prompt}`], env: {} }),
  mcp,
  skillsDir: (home) => `${home}/skills`,
  open,
  hooks,
  keeping,
};
