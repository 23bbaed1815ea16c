import { absolute, env } from "../../core/paths.ts";
import type { AgentProfile } from "../agent.ts";
import { activeHome } from "../shared/homes.ts";
import { databaseEntry, HOMES, isDatabaseName, projectLists } from "./layout.ts";

export const profile: AgentProfile = {
  name: "opencode",
  label: "opencode",
  hashFrom: "end",
  version: 2,
  homes: HOMES,
  sessionVariables: ["OPENCODE_SESSION_ID"],
  presenceVariable: "OPENCODE",
  roots(home) {
    const chosen = env("OPENCODE_DB");
    const further = chosen && chosen !== ":memory:" && home === activeHome(HOMES) ? [absolute(chosen, home)] : [];
    const unlisted = further.filter((path) => !isDatabaseName(path.replace(`${home}/`, "")));
    return [
      { path: home, kind: "folder", role: "home", companions: projectLists(home) },
      ...unlisted.map(databaseEntry),
    ];
  },
  load: async () => (await import("lib/agents/opencode/mod.ts")).opencode,
};
