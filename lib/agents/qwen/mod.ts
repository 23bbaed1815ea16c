import type { Agent } from "../agent.ts";
import { settingsFolder } from "./home.ts";
import { hooks } from "./hooks.ts";
import { keeping } from "./keeping.ts";
import { outputFiles } from "./large_results.ts";
import { listFolder } from "./layout.ts";
import { open } from "./open.ts";
import { profile } from "./profile.ts";
import { moveToItsDir, resume } from "./resume.ts";

export const qwen: Agent = {
  ...profile,
  open,
  list: listFolder,
  read: async (reading) => (await import("lib/agents/qwen/transcript.ts")).readTranscript(reading),
  outputFiles,
  resume,
  prepareResume: (session) => Promise.resolve(moveToItsDir(session)),
  start: (prompt, flags) => ({ argv: ["qwen", ...flags, `--prompt-interactive=${prompt}`], env: {} }),
  mcp: {
    format: "jsonc",
    lists: (home) => [{ path: `${settingsFolder(home)}/settings.json`, at: ["mcpServers"] }],
    // Otherwise the model would have to search for the tools before it could call them.
    entry: (command, args) => ({ command, args, alwaysLoadTools: true }),
    clientName: /^qwen-/,
  },
  skillsDir: (home) => `${settingsFolder(home)}/skills`,
  hooks,
  keeping,
};
