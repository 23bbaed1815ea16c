import type { AgentProfile } from "../agent.ts";
import type { Entry } from "../source.ts";
import { ROLLOUT_FOLDERS } from "./layout.ts";

export const HOME_VARIABLE: string = "CODEX_HOME";

export const profile: AgentProfile = {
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
  sessionVariables: ["CODEX_SESSION_ID", "CODEX_THREAD_ID"],
  load: async () => (await import("lib/agents/codex/mod.ts")).codex,
};
