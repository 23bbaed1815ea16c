import { env } from "../../core/paths.ts";
import type { HomeRules } from "../agent.ts";
import type { Entry } from "../source.ts";

export const HOME_VARIABLE: string = "PI_CODING_AGENT_DIR";
export const FOLDER_VARIABLE: string = "PI_CODING_AGENT_SESSION_DIR";
export const PI_HOMES: HomeRules = {
  usual: "~/.pi/agent",
  variables: [{ name: HOME_VARIABLE }],
  accountIsParent: true,
};

/** In this file of a home, our extension notes each transcript that Pi was told to write elsewhere than usual. */
export const NOTED: string = "xmarks-transcripts.txt";

/**
 * The second root covers the other places in which sessions may be. It is listed again when the settings, the noted
 * transcripts or the variable stored in its `role` change.
 */
export function roots(home: string): Entry[] {
  const role = `elsewhere ${env(FOLDER_VARIABLE) ?? ""}`;
  return [
    { path: `${home}/sessions`, kind: "folder", role: "projects" },
    { path: `${home}/settings.json`, kind: "folder", role, companions: [`${home}/${NOTED}`] },
  ];
}
