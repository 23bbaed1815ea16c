import type { Agent } from "../agent.ts";
import { homeVariable } from "../shared/launch.ts";
import { COPILOT_HOMES } from "./home.ts";
import { hooks } from "./hooks.ts";
import { keeping } from "./keeping.ts";
import { listFolder } from "./layout.ts";
import { mcp } from "./mcp.ts";
import { open } from "./open.ts";
import { profile } from "./profile.ts";

export const copilot: Agent = {
  ...profile,
  open,
  list: listFolder,
  read: async (reading) => (await import("lib/agents/copilot/events_file.ts")).readEvents(reading),
  resume: ({ id, home, dir, moved }, flags) => ({
    // Copilot goes back to the directory that it recorded, unless it is given another.
    argv: ["copilot", `--resume=${id}`, ...moved && dir ? ["-C", dir] : [], ...flags],
    env: homeVariable(COPILOT_HOMES, home),
  }),
  start: (prompt, flags) => ({ argv: ["copilot", ...flags, `--interactive=${prompt}`], env: {} }),
  mcp,
  skillsDir: (home) => `${home}/skills`,
  hooks,
  keeping,
};
