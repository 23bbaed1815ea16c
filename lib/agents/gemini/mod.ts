import { dirname, homeDir } from "../../core/paths.ts";
import type { Agent } from "../agent.ts";
import { homeFromEnv } from "../shared/homes.ts";
import { hooks } from "./hooks.ts";
import { keeping } from "./keeping.ts";
import { listFolder } from "./layout.ts";

/** It stands in for HOME: the agent's folder is `.gemini` below it. */
const HOME_VARIABLE = "GEMINI_CLI_HOME";
const defaultHome = (): string => `${homeDir()}/.gemini`;
const activeHome = (): string => `${homeFromEnv(HOME_VARIABLE) ?? homeDir()}/.gemini`;

export const gemini: Agent = {
  name: "gemini",
  label: "Gemini CLI",
  hashFrom: "start",
  homeVariable: HOME_VARIABLE,
  hasFixedHomeName: true,
  defaultHome,
  activeHome,
  homes: (known) => [defaultHome(), ...known, activeHome()],
  roots: (home) => [{ path: `${home}/tmp`, kind: "folder", role: "projects" }],
  list: listFolder,
  read: async (reading) => (await import("./transcript.ts")).readTranscript(reading),
  resume: ({ id, home }, flags) => ({
    argv: ["gemini", "--resume", id, ...flags],
    env: { [HOME_VARIABLE]: home === defaultHome() ? null : dirname(home) },
  }),
  start: (prompt, flags) => ({ argv: ["gemini", ...flags, `--prompt-interactive=${prompt}`], env: {} }),
  skillsDir: (home) => `${home}/skills`,
  hooks,
  keeping,
};
