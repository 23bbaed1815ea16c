import type { Agent } from "../agent.ts";
import { homeVariable } from "../shared/launch.ts";
import { KIMI_HOMES } from "./home.ts";
import { hooks } from "./hooks.ts";
import { keeping } from "./keeping.ts";
import { listFolder, outputFiles } from "./layout.ts";
import { open } from "./open.ts";
import { profile } from "./profile.ts";

/** It has no `start`: Kimi takes a first prompt only in a scripted run, which asks for no permission. */
export const kimi: Agent = {
  ...profile,
  open,
  list: listFolder,
  read: async (reading) => (await import("lib/agents/kimi/wire.ts")).readWire(reading),
  outputFiles,
  prepareResume: async (session) => (await import("lib/agents/kimi/settle.ts")).settle(session),
  resume: ({ id, home }, flags) => ({
    argv: ["kimi", "--session", id, ...flags],
    env: homeVariable(KIMI_HOMES, home),
  }),
  mcp: {
    format: "json",
    lists: (home) => [{ path: `${home}/mcp.json`, at: ["mcpServers"] }],
    entry: (command, args) => ({ command, args }),
    hidesHome: true,
    clientName: /^kimi-code/,
  },
  skillsDir: (home) => `${home}/skills`,
  hooks,
  keeping,
};
