import { namesIn, statOf } from "../../core/files.ts";
import type { HomeRules } from "../agent.ts";

/** Holds a folder for each project, and that one for each session. */
export const SESSIONS: string = "sessions";
/** The transcript of one agent, in `agents/NAME/` of the session's folder. */
export const WIRE: string = "wire.jsonl";
export const MAIN_WIRE: string = "agents/main/wire.jsonl";

export const KIMI_HOMES: HomeRules = {
  usual: "~/.kimi-code",
  variables: [{ name: "KIMI_CODE_HOME" }],
  accountMarker: SESSIONS,
};

/** A session's folder, in whichever project it is. */
export function findSession(home: string, id: string): string | undefined {
  return namesIn(`${home}/${SESSIONS}`).map((project) => `${home}/${SESSIONS}/${project}/${id}`).find(statOf);
}
