// A session's manifest tells what it is doing, but not whether it is open: the process that it names may be Cline's
// daemon, or one from before a resume, and it stays "idle" after a screen has closed. The log names each screen.
import { namesIn, statOf } from "../../core/files.ts";
import { asArray, asObject, asText, asTime, type JsonObject, parseObject } from "../../core/json.ts";
import type { ProcessInfo } from "../../core/process_table.ts";
import { type Activity, INPUT, type Lookout, type OpenSigns, PERMISSION } from "../open_signs.ts";
import { linesFromEnd } from "../shared/file_end.ts";
import { sideObject } from "../shared/side_files.ts";
import { MANIFEST, MESSAGES, sessionFile } from "./home.ts";

/** What one process has logged. */
interface Run {
  time?: number;
  dir?: string;
  session?: string;
}

const LOG_BYTES = 128 * 1024;
const LAST_MESSAGE_BYTES = 512 * 1024;
const LONGEST_START = 30_000;

export const open: OpenSigns = {
  isPartial: true,
  sessions(lookout) {
    const { home, processes } = lookout;
    return [...runsIn(`${home}/logs/cline.log`)].flatMap(([pid, run]) => {
      const screen = processes.stillRuns(pid, run) && processes.get(pid);
      const id = screen && screen.name.includes("cline") && (run.session ?? unloggedSession(screen, run, lookout));
      if (!id) return [];
      const { status, interactive } = sideObject(sessionFile(home, id, MANIFEST));
      const headless = interactive === false && !processes.argumentsOf(pid).includes("--id");
      return { id, pid, dir: run.dir, headless, ...activityOf(home, id, status, screen) };
    });
  },
};

function runsIn(log: string): Map<number, Run> {
  const runs = new Map<number, Run>();
  for (const line of linesFromEnd(log, LOG_BYTES)) {
    const [, time, pid] = /^\{"level":\d+,"time":"([^"]+)","pid":(\d+)/.exec(line) ?? [];
    if (!pid) continue;
    const run = runs.get(+pid) ?? runs.set(+pid, { time: asTime(time) }).get(+pid)!;
    if (!/"(?:session\.|CLI run )started"/.test(line)) continue;
    const { cwd, properties } = asObject(parseObject(line));
    run.dir ??= asText(cwd);
    run.session ??= asText(asObject(properties).sessionId);
  }
  return runs;
}

/** The log names no session while telemetry is off, and a long turn pushes that line out of reach. */
function unloggedSession({ pid, started }: ProcessInfo, { dir }: Run, lookout: Lookout): string | undefined {
  const { home, processes } = lookout;
  // An id begins with the time at which it was made.
  const later = namesIn(`${home}/sessions`).filter((id) => parseInt(id) >= started).sort();
  const manifestOf = (id: string): JsonObject => sideObject(sessionFile(home, id, MANIFEST));
  const argv = processes.argumentsOf(pid);
  return later.findLast((id) => manifestOf(id).pid === pid) ??
    argv.find((_, at) => argv[at - 1] === "--id") ??
    later.find((id) => parseInt(id) < started + LONGEST_START && dir && manifestOf(id).cwd === dir);
}

function activityOf(
  home: string,
  id: string,
  status: unknown,
  { started }: ProcessInfo,
): Activity & { pending?: string } {
  const transcript = sessionFile(home, id, MESSAGES);
  const since = statOf(transcript)?.mtime?.getTime() ?? 0;
  if (status === "idle" || since < started) return { state: "idle", since: Math.floor(Math.max(since, started)) };
  // Cline takes a resumed session for a crashed one now and then.
  if (status !== "running" && status !== "pending") return {};
  const calls = asArray(lastMessage(transcript).content).map(asObject).filter(({ type }) => type === "tool_use");
  const question = asText(asObject(calls.find(({ name }) => name === "ask_question")?.input).question);
  if (status === "running") {
    return question ? { state: "waiting", since, waitingFor: INPUT, pending: question } : { state: "busy" };
  }
  // Only the first command is shown, because `history.filter` is meant to be tested on one command at a time.
  const { commands, path } = asObject(calls[0]?.input);
  const pending = asText([commands].flat()[0]) ?? [calls[0]?.name, path].filter(asText).join(" ");
  return { state: "waiting", since, waitingFor: PERMISSION, pending };
}

/** Cline indents its JSON, so the indentation shows where a message begins and ends. */
function lastMessage(transcript: string): JsonObject {
  const lines = [];
  for (const line of linesFromEnd(transcript, LAST_MESSAGE_BYTES)) {
    if (line.startsWith("    ")) lines.push(line);
    if (line === "    {") break;
  }
  return parseObject(lines.reverse().join("")) ?? {};
}
