import { asText } from "../../core/json.ts";
import { absolute, env, isAbsolute } from "../../core/paths.ts";
import type { HomeRules } from "../agent.ts";
import { sideObject } from "../shared/side_files.ts";
import type { Entry } from "../source.ts";

export const HOME_VARIABLE: string = "PI_CODING_AGENT_DIR";
export const PI_HOMES: HomeRules = {
  usual: "~/.pi/agent",
  variables: [{ name: HOME_VARIABLE }],
  accountIsParent: true,
};

/** The folders that the user has chosen for sessions, by a variable or in a settings file in one of these places. */
export function chosenFolders(...places: string[]): string[] {
  const settings = places.map((place) => asText(sideObject(`${place}/settings.json`).sessionDir));
  return [env("PI_CODING_AGENT_SESSION_DIR"), ...settings].flatMap((folder) => folder ?? []);
}

export function roots(home: string): Entry[] {
  const usual = `${home}/sessions`;
  // A relative folder is another one in each project.
  const chosen = chosenFolders(home).filter((path) => isAbsolute(path) || path.startsWith("~/"))
    .map((path) => absolute(path)).filter((path) => !path.startsWith(`${usual}/`));
  return Array.from(new Set([usual, ...chosen]), (path) => ({ path, kind: "folder" }));
}
