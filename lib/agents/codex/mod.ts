import { env, homeDir } from "../../core/paths.ts";
import { setting } from "../../core/settings.ts";
import type { Agent } from "../agent.ts";
import { chosenHomes, homeFromEnv, siblingHomes } from "../shared/homes.ts";
import type { Entry } from "../source.ts";
import { hooks } from "./hooks.ts";
import { keeping } from "./keeping.ts";
import { listFolder, ROLLOUT_FOLDERS } from "./layout.ts";
import { liveSessions } from "./live.ts";

const HOME_VARIABLE = "CODEX_HOME";
const defaultHome = (): string => `${homeDir()}/.codex`;

export const codex: Agent = {
  name: "codex",
  label: "Codex",
  hashFrom: "end",
  homeVariable: HOME_VARIABLE,
  defaultHome,
  activeHome: () => homeFromEnv(HOME_VARIABLE) ?? defaultHome(),
  homes(known) {
    const selected = homeFromEnv(HOME_VARIABLE);
    return chosenHomes("XMARKS_CODEX_HOMES", setting("codex.homes")) ??
      [...(selected ? [selected] : [defaultHome(), ...siblingHomes(".codex", "sessions")]), ...known];
  },
  activityFiles: (home) => [`${home}/history.jsonl`],
  roots: (home) => [
    ...ROLLOUT_FOLDERS.map((name): Entry => ({ path: `${home}/${name}`, kind: "folder" })),
    { path: `${home}/session_index.jsonl`, kind: "file", role: "names" },
  ],
  list: listFolder,
  read: async (reading) =>
    reading.entry.role === "names"
      ? (await import("./names.ts")).readNames(reading)
      : (await import("./rollout.ts")).readRollout(reading),
  currentSession: () => env("CODEX_SESSION_ID") ?? env("CODEX_THREAD_ID"),
  liveSessions,
  resume: ({ id, home, transcript, dir, moved }, flags) => ({
    // Without -C, Codex would ask whether to use the directory that it recorded.
    argv: ["codex", "resume", id, ...moved && dir ? ["-C", dir] : [], ...flags],
    env: { [HOME_VARIABLE]: home },
    before: transcript?.startsWith(`${home}/archived_sessions/`) ? ["codex", "unarchive", id] : undefined,
  }),
  start: (prompt, flags) => ({ argv: ["codex", ...flags, "--", prompt], env: {} }),
  skillsDir: (home) => `${home}/skills`,
  hooks,
  keeping,
};
