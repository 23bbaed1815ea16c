import type { Agent } from "../agent.ts";
import { hooks } from "./hooks.ts";
import { keeping } from "./keeping.ts";
import { configFolder, listFolder, variablesFor } from "./layout.ts";
import { pointManifestHere, readNames } from "./manifest.ts";
import { open } from "./open.ts";
import { profile } from "./profile.ts";

export const cline: Agent = {
  ...profile,
  open,
  list: listFolder,
  async read(reading) {
    if (reading.entry.role === "names") return await readNames(reading);
    await (await import("lib/agents/cline/transcript.ts")).readTranscript(reading);
  },
  // The home may have been copied or moved since Cline wrote the session.
  prepareResume(session) {
    pointManifestHere(session);
    return Promise.resolve(session.transcript!);
  },
  resume: ({ id, home }, flags) => ({ argv: ["cline", "--id", id, ...flags], env: variablesFor(home) }),
  start: (prompt, flags) => ({ argv: ["cline", "--tui", ...flags, "--", prompt], env: {} }),
  mcp: {
    format: "json",
    lists: (home) => [{ path: `${home}/settings/cline_mcp_settings.json`, at: ["mcpServers"] }],
    entry: (command, args) => ({ command, args }),
    hidesHome: true,
    clientName: /^@cline\//,
  },
  skillsDir: (home) => `${configFolder(home)}/skills`,
  hooks,
  keeping,
};
