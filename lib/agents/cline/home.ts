import type { HomeRules } from "../agent.ts";

/** The home is Cline's data folder. Hooks and skills are in the folder above, which `CLINE_DIR` moves along with it. */
export const CLINE_HOMES: HomeRules = {
  usual: "~/.cline/data",
  variables: [{ name: "CLINE_DATA_DIR" }, { name: "CLINE_DIR", below: "data" }],
  accountIsParent: true,
};

// How the names of a session's files end. Compaction writes a shorter conversation for the model to a file of its own.
export const MESSAGES: string = ".messages.json";
export const MANIFEST: string = ".json";
export const COMPACTION: string = ".compaction.json";

export function sessionFile(home: string, id: string, ending: string): string {
  return `${home}/sessions/${id}/${id}${ending}`;
}
