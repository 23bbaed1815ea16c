import type { Agent } from "../agent.ts";
import { homeVariable } from "../shared/launch.ts";
import { hooks } from "./hooks.ts";
import { keeping } from "./keeping.ts";
import { listFolder } from "./layout.ts";
import { open } from "./open.ts";
import { profile } from "./profile.ts";

export const droid: Agent = {
  ...profile,
  open,
  list: listFolder,
  read: async (reading) => (await import("lib/agents/droid/transcript.ts")).readTranscript(reading),
  resume: ({ id, home, dir, moved }, flags) => ({
    // Droid goes back to the directory that it recorded, unless it is given another.
    argv: ["droid", "--resume", id, ...moved && dir ? ["--cwd", dir] : [], ...flags],
    env: homeVariable(profile.homes, home),
  }),
  start: (prompt, flags) => ({ argv: ["droid", ...flags, "--", prompt], env: {} }),
  mcp: {
    format: "jsonc",
    lists: (home) => [{ path: `${home}/mcp.json`, at: ["mcpServers"] }],
    entry: (command, args) => ({ type: "stdio", command, args }),
    hidesHome: true,
    clientName: /^factory-cli/,
  },
  skillsDir: (home) => `${home}/skills`,
  hooks,
  keeping,
};
