import type { AgentProfile } from "../agent.ts";
import { CLINE_HOMES } from "./home.ts";

export const profile: AgentProfile = {
  name: "cline",
  label: "Cline",
  hashFrom: "end",
  version: 1,
  homes: CLINE_HOMES,
  roots: (home) => [
    { path: `${home}/sessions`, kind: "folder" },
    { path: `${home}/db/sessions.db`, kind: "file", role: "names", companions: [`${home}/db/sessions.db-wal`] },
  ],
  presenceVariable: "CLINE_CONNECTOR_CLI_LAUNCH",
  load: async () => (await import("lib/agents/cline/mod.ts")).cline,
};
