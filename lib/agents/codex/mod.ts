import { setting } from "../../config.ts";
import { asText } from "../../json.ts";
import { env, homeDir } from "../../paths.ts";
import type { Agent } from "../agent.ts";
import { chosenHomes, homeFromEnv, siblingHomes } from "../homes.ts";
import { readRecords } from "../records.ts";
import type { Entry, Reading } from "../source.ts";
import { hooks } from "./hooks.ts";
import { keeping } from "./keeping.ts";
import { listFolder, ROLLOUT_FOLDERS } from "./layout.ts";
import { liveSessions } from "./live.ts";
import { readRollout } from "./rollout.ts";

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
  read: (reading) => reading.entry.role === "names" ? readNames(reading) : readRollout(reading),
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

/** The file does not say who chose a name. The first is generated, so a later one is the user's. */
function readNames(reading: Reading): Promise<void> {
  return readRecords(reading, {
    record({ id, thread_name }): void {
      const session = asText(id);
      const text = asText(thread_name);
      if (!session || !text) return;
      reading.emit({ kind: "label", session, [reading.state[session] === 1 ? "name" : "title"]: text });
      reading.state[session] = 1;
    },
  });
}
