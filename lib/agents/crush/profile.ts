import type { AgentProfile } from "../agent.ts";
import { HOMES, projectList, restoredList } from "./layout.ts";

export const profile: AgentProfile = {
  name: "crush",
  label: "Crush",
  hashFrom: "start",
  version: 1,
  homes: HOMES,
  presenceVariable: "CRUSH",
  roots: (home) => [{ path: projectList(home), kind: "folder", companions: [restoredList(home)] }],
  // Sessions go with their project, so one that is missing may be on a disk that is not mounted. It is not deleted.
  retention: () => ({ days: Infinity, deliberate: false, byCount: true }),
  load: async () => (await import("lib/agents/crush/mod.ts")).crush,
};
