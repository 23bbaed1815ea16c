import type { Agent } from "../agent.ts";
import { hooks } from "./hooks.ts";
import { keeping } from "./keeping.ts";
import { listFolder } from "./layout.ts";
import { moveToItsDir } from "./move.ts";
import { open } from "./open.ts";
import { profile } from "./profile.ts";
import { resume } from "./resume.ts";

export const pi: Agent = {
  ...profile,
  open,
  list: listFolder,
  read: async (reading) => (await import("lib/agents/pi/transcript.ts")).readTranscript(reading),
  resume,
  prepareResume: (session) => Promise.resolve(moveToItsDir(session)),
  start: (prompt, flags) => ({ argv: ["pi", ...flags, "--", prompt], env: {} }),
  mcp: {
    format: "json",
    lists: (home) => [{ path: `${home}/mcp.json`, at: ["mcpServers"] }],
    // Otherwise the model could reach the tools only from a script.
    entry: (command, args) => ({ command, args, exposure: "direct" }),
    clientName: /^pi$/,
  },
  skillsDir: (home) => `${home}/skills`,
  hooks,
  keeping,
};
