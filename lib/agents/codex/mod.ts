import type { Agent } from "../agent.ts";
import { asking } from "./asking.ts";
import { isNoDetail } from "./detail_fields.ts";
import { hooks } from "./hooks.ts";
import { keeping } from "./keeping.ts";
import { listFolder } from "./layout.ts";
import { mcp } from "./mcp.ts";
import { readNames } from "./names.ts";
import { open } from "./open.ts";
import { HOME_VARIABLE, profile } from "./profile.ts";

export const codex: Agent = {
  ...profile,
  open,
  list: listFolder,
  read: async (reading) =>
    reading.entry.role === "names"
      ? readNames(reading)
      : (await import("lib/agents/codex/rollout.ts")).readRollout(reading),
  isNoDetail,
  resume: ({ id, home, transcript, dir, moved }, flags) => ({
    // Without -C, Codex would ask whether to use the directory that it recorded.
    argv: ["codex", "resume", id, ...moved && dir ? ["-C", dir] : [], ...flags],
    env: { [HOME_VARIABLE]: home },
    before: transcript?.startsWith(`${home}/archived_sessions/`) ? ["codex", "unarchive", id] : undefined,
  }),
  start: (prompt, flags) => ({ argv: ["codex", ...flags, "--", prompt], env: {} }),
  mcp,
  skillsDir: (home) => `${home}/skills`,
  hooks,
  keeping,
  asking,
};
