// Crush leaves no sign of an open session. Its process holds a lock on the project's database, and the session that it
// shows is taken to be the last one that it wrote to, or else the one that it was told to resume.
import type { DatabaseSync } from "node:sqlite";
import { statOf } from "../../core/files.ts";
import { asText, parseObject } from "../../core/json.ts";
import type { ProcessInfo, ProcessTable } from "../../core/process_table.ts";
import { INPUT, type OpenSession, type OpenSigns, PERMISSION } from "../open_signs.ts";
import { questionIn } from "../shared/questions.ts";
import { sideObject } from "../shared/side_files.ts";
import { defaultDatabases, projectList, projectsIn, restoredList, scriptedRuns } from "./layout.ts";

/** A command that needs no permission has started by then. */
const STARTING_TIME = 2000;

export const open: OpenSigns = {
  isPartial: true,
  sessions({ home, processes }) {
    const projects = [projectList(home), restoredList(home)].map(sideObject).flatMap(projectsIn);
    const databases = new Set(projects.flatMap(({ dir, database }) => [database, ...defaultDatabases(dir)]));
    return [...databases].flatMap((path) => {
      // Without a write-ahead log, nobody has the database open.
      const file = statOf(`${path}-wal`) && statOf(path);
      const holders = (file && processes.locks()?.filter(({ inode }) => inode === file.ino) || [])
        .flatMap(({ pid }) => processes.get(pid) ?? []).filter(({ name }) => name.includes("crush"));
      if (holders.length === 0) return [];
      // This function is synchronous, so it cannot use `import()`.
      const database = new (process.getBuiltinModule("node:sqlite").DatabaseSync)(path, { readOnly: true });
      try {
        return sessionsOf(holders, database, scriptedRuns(path, projects.map(({ dir }) => dir)), processes);
      } finally {
        database.close();
      }
    });
  },
};

function sessionsOf(
  holders: ProcessInfo[],
  database: DatabaseSync,
  scripted: unknown[],
  processes: ProcessTable,
): OpenSession[] {
  const written = database.prepare(
    "SELECT session_id id, max(m.created_at) FROM messages m " +
      "JOIN sessions s ON s.id = session_id WHERE m.created_at >= ? AND parent_session_id IS NULL " +
      "GROUP BY 1 ORDER BY 2 DESC",
  );
  const prompts = database.prepare("SELECT count(*) count FROM messages WHERE session_id = ? AND role = 'user'");
  // A person can take over a session that a script began.
  const hasPerson = (id: string): boolean =>
    Number(prompts.get(id)?.count) > scripted.filter((run) => run === id).length;
  const found = new Map<string, OpenSession>();
  // The youngest process has the fewest sessions to choose from.
  for (const { pid, started } of holders.sort((a, b) => b.started - a.started)) {
    const line = processes.argumentsOf(pid).join(" ");
    const headless = / run\b/.test(line);
    const last = written.all(Math.floor(started / 1000))
      .find(({ id }) => !found.has(String(id)) && (headless ? scripted.includes(id) : hasPerson(String(id))));
    const id = asText(last?.id) ?? / (?:-s|--session)[ =]([\w-]{36})/.exec(line)?.[1];
    if (!id) continue;
    const mayAsk = !headless && !/ (?:-y|--yolo)\b/.test(line);
    const isAsking = (since: number): boolean =>
      mayAsk && Date.now() > since + STARTING_TIME && processes.childrenOf(pid).every((child) => child.started < since);
    found.set(id, { id, pid, headless, ...last ? activityOf(database, id, isAsking) : { state: "idle" } });
  }
  return [...found.values()];
}

/** `isAsking` tells whether a command that the model gave at some time is held up. Nothing is recorded of that. */
function activityOf(database: DatabaseSync, id: string, isAsking: (since: number) => boolean): Partial<OpenSession> {
  const { parts, updated_at, finished_at } = database.prepare(
    "SELECT * FROM messages WHERE session_id = ? AND role = 'assistant' ORDER BY rowid DESC",
  ).get(id) ?? {};
  if (!parts) return {};
  const since = Number(updated_at) * 1000;
  const { type, data } = JSON.parse(String(parts)).at(-1) ?? {};
  if (finished_at && data?.reason !== "tool_use") return { state: "idle", since };
  const input = type === "tool_call" && data.finished && parseObject(data.input);
  if (!input) return { state: "busy" };
  if (data.name === "question") return { state: "waiting", since, waitingFor: INPUT, pending: questionIn(input) };
  // Of other tools, nothing shows whether they were allowed.
  if (data.name !== "bash") return {};
  const pending = asText(input.command);
  return isAsking(since) ? { state: "waiting", since, waitingFor: PERMISSION, pending } : { state: "busy" };
}
