import type { Agent } from "../agent.ts";
import type { Entry } from "../source.ts";
import { asking } from "./asking.ts";
import { isNoDetail } from "./detail_fields.ts";
import { hooks } from "./hooks.ts";
import { keeping } from "./keeping.ts";
import { listFolder, ROLLOUT_FOLDERS } from "./layout.ts";
import { mcp } from "./mcp.ts";
import { readNames } from "./names.ts";
import { open } from "./open.ts";

const HOME_VARIABLE = "CODEX_HOME";

export const codex: Agent = {
  name: "codex",
  label: "Codex",
  hashFrom: "end",
  version: 2,
  homes: {
    usual: "~/.codex",
    variables: [{ name: HOME_VARIABLE }],
    variableHidesUsual: true,
    accountMarker: "sessions",
    listVariable: "XMARKS_CODEX_HOMES",
  },
  activityFiles: (home) => [`${home}/history.jsonl`],
  roots: (home) => [
    ...ROLLOUT_FOLDERS.map((name): Entry => ({ path: `${home}/${name}`, kind: "folder" })),
    { path: `${home}/session_index.jsonl`, kind: "file", role: "names" },
  ],
  list: listFolder,
  read: async (reading) =>
    reading.entry.role === "names"
      ? readNames(reading)
      : (await import("lib/agents/codex/rollout.ts")).readRollout(reading),
  isNoDetail,
  sessionVariables: ["CODEX_SESSION_ID", "CODEX_THREAD_ID"],
  open,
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
