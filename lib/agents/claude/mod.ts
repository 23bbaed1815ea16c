import { namesIn, readText } from "../../core/files.ts";
import { asInteger, asText, parseObject } from "../../core/json.ts";
import { isRunning } from "../../core/processes.ts";
import type { Agent } from "../agent.ts";
import type { Entry } from "../source.ts";
import { asking } from "./asking.ts";
import { accountEnv, CLAUDE_HOMES } from "./home.ts";
import { hooks } from "./hooks.ts";
import { keeping } from "./keeping.ts";
import { hasPlugin } from "./settings.ts";
import { readTranscript } from "./transcript.ts";

export const claude: Agent = {
  name: "claude",
  label: "Claude Code",
  hashFrom: "start",
  version: 1,
  homes: CLAUDE_HOMES,
  activityFiles: (home) => [`${home}/history.jsonl`],
  roots: (home) => [{ path: `${home}/projects`, kind: "folder", role: "projects" }],
  list: (folder) => namesIn(folder.path).flatMap((name) => childOf(folder, name) ?? []),
  async read(reading) {
    reading.facts.subagent = /\/agent-[^/]*$/.test(reading.entry.path);
    await readTranscript(reading);
  },
  sessionVariables: ["CLAUDE_CODE_SESSION_ID"],
  openSessions: (home) =>
    namesIn(`${home}/sessions`).filter((name) => /^\d+\.json$/.test(name)).flatMap((name) => {
      const { pid, procStart, sessionId } = parseObject(readText(`${home}/sessions/${name}`) ?? "") ?? {};
      const startTicks = /^\d+$/.test(String(procStart)) ? String(procStart) : undefined;
      return asInteger(pid) && isRunning(Number(pid), startTicks) ? asText(sessionId) ?? [] : [];
    }),
  resume: (session, flags) => ({ argv: ["claude", "--resume", session.id, ...flags], env: accountEnv(session) }),
  start: (prompt, flags) => ({ argv: ["claude", ...flags, "--", prompt], env: {} }),
  skillsDir: (home) => `${home}/skills`,
  hasPlugin,
  hooks,
  keeping,
  asking,
};

/** The layout is `projects/DIR/ID.jsonl`, with subagents below `projects/DIR/ID/subagents/`. */
function childOf({ path: parent, role, session }: Entry, name: string): Entry | undefined {
  const path = `${parent}/${name}`;
  const stem = /^(.+)\.jsonl$/s.exec(name)?.[1];
  if (role === "projects") return { path, kind: "folder", role: "project" };
  if (stem && name.startsWith("agent-")) return { path, kind: "file", session, detail: true };
  if (role === "project" && stem) return { path, kind: "file", session: stem };
  if (name.includes(".") || ["memory", "model-calls"].includes(name)) return undefined;
  if (role === "subagents") return { path, kind: "folder", role, session };
  return { path: `${path}/subagents`, kind: "folder", role: "subagents", session: name, detail: true };
}
