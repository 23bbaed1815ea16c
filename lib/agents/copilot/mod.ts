import { namesIn } from "../../core/files.ts";
import type { Agent } from "../agent.ts";
import { usualHome } from "../shared/homes.ts";
import type { Entry } from "../source.ts";
import { readEvents } from "./events_file.ts";
import { COPILOT_HOMES, EVENTS, HOME_VARIABLE, SESSIONS, WORKSPACE } from "./home.ts";
import { hooks } from "./hooks.ts";
import { keeping } from "./keeping.ts";
import { open } from "./open.ts";

export const copilot: Agent = {
  name: "copilot",
  label: "Copilot CLI",
  hashFrom: "start",
  version: 1,
  homes: COPILOT_HOMES,
  roots: (home) => [{ path: `${home}/${SESSIONS}`, kind: "folder" }],
  list: ({ path }) => namesIn(path).flatMap((name) => sessionEntry(`${path}/${name}`, name) ?? []),
  read: readEvents,
  sessionVariables: ["COPILOT_AGENT_SESSION_ID"],
  open,
  resume: ({ id, home, dir, moved }, flags) => ({
    // Copilot goes back to the directory that it recorded, unless it is given another.
    argv: ["copilot", `--resume=${id}`, ...moved && dir ? ["-C", dir] : [], ...flags],
    env: { [HOME_VARIABLE]: home === usualHome(COPILOT_HOMES) ? null : home },
  }),
  start: (prompt, flags) => ({ argv: ["copilot", ...flags, `--interactive=${prompt}`], env: {} }),
  skillsDir: (home) => `${home}/skills`,
  hooks,
  keeping,
};

/** Older releases kept each session in one file, without a folder. */
function sessionEntry(path: string, name: string): Entry | undefined {
  if (name.endsWith(".jsonl")) return { path, kind: "file", session: name.replace(/\.jsonl$/, "") };
  if (name.includes(".")) return undefined;
  return { path: `${path}/${EVENTS}`, kind: "file", session: name, companions: [`${path}/${WORKSPACE}`] };
}
