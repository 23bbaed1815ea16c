// A session is the folder `sessions/PROJECT/ID`, with `state.json` and a folder in `agents/` for each of its agents.
import { namesIn } from "../../core/files.ts";
import { basename, dirname } from "../../core/paths.ts";
import { sessionNamed } from "../shared/conflict_copies.ts";
import type { Entry } from "../source.ts";
import { MAIN_WIRE, WIRE } from "./home.ts";

export const STATE: string = "state.json";
export const EARLIER_STATE: string = "session-meta/state.json";

const SESSION_NAME = /^[\w-]+$/;

export function listFolder({ path, role, session }: Entry): Entry[] {
  const names = namesIn(path).filter((name) => !name.startsWith("."));
  switch (role) {
    case "project":
      return names.flatMap((name) => sessionEntries(`${path}/${name}`));
    case "agents":
      return names.map((name) => ({ path: `${path}/${name}`, kind: "folder", role: "agent", session }));
    case "agent":
      return names.map((name) => `${path}/${name}`)
        .filter((file) => /^wire.*\.jsonl$/s.test(basename(file)) && !file.endsWith(MAIN_WIRE))
        .map((file) => ({ path: file, kind: "file", session }));
    default:
      return names.map((name) => ({ path: `${path}/${name}`, kind: "folder", role: "project" }));
  }
}

/** The main transcript is named even before it exists, so that listing sessions need not watch their folders. */
function sessionEntries(folder: string): Entry[] {
  const session = basename(folder).replace(/^([a-z]+_)(.*)/s, (_, prefix, rest) => prefix + sessionNamed(rest));
  if (!SESSION_NAME.test(session)) return [];
  return [
    { path: `${folder}/${MAIN_WIRE}`, kind: "file", session, companions: [`${folder}/${STATE}`] },
    { path: `${folder}/agents`, kind: "folder", role: "agents", session, detail: true },
  ];
}

/** The folder of the session that a transcript belongs to. */
export function sessionFolder(transcript: string): string {
  return dirname(dirname(dirname(transcript)));
}

/** `main`, or the name of a subagent. */
export function agentOf(transcript: string): string {
  return basename(dirname(transcript));
}

/** True for a copy of a transcript, or one in a copy of the session's folder. */
export function isStray(transcript: string, session: string | undefined): boolean {
  return basename(transcript) !== WIRE || basename(sessionFolder(transcript)) !== session;
}

/** The file that receives all that a command prints. Kimi calls every command a task. */
export function taskLog(transcript: string, task: string): string {
  return `${dirname(transcript)}/tasks/${task}/output.log`;
}

export function outputFiles({ path }: Entry): string[] {
  return namesIn(`${dirname(path)}/tasks`).filter((name) => /^bash-\w+$/.test(name)).map((task) => taskLog(path, task));
}
