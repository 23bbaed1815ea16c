// opencode has no hooks and no file for an open session. Its processes hold locks on the database, its log tells which
// session each of them last worked on, and the database tells how far that work has come.
import type { DatabaseSync } from "node:sqlite";
import { statOf } from "../../core/files.ts";
import { asInteger, asObject, asText, type JsonObject, parseObject } from "../../core/json.ts";
import { INPUT, type OpenSession, type OpenSigns, PERMISSION } from "../open_signs.ts";
import { linesFromEnd } from "../shared/file_end.ts";
import { questionIn } from "../shared/questions.ts";

/** What one process has logged. */
interface Run {
  began: number;
  /** Newest first. */
  sessions: Set<string>;
  /** When it last asked for a permission, if it has not called the model since. */
  asked?: number;
}

const LOG_BYTES = 512 * 1024;
const LONGEST_START = 30_000;

export const open: OpenSigns = {
  isPartial: true,
  sessions({ home, processes }) {
    const path = `${home}/opencode.db`;
    // Without a write-ahead log, nobody has the database open.
    const file = statOf(`${path}-wal`) && statOf(path);
    const holders = (file && processes.locks()?.filter(({ inode }) => inode === file.ino) || [])
      .flatMap(({ pid }) => processes.get(pid) ?? []).filter(({ name }) => name.includes("opencode"));
    if (holders.length === 0) return [];
    const runs = runsIn(`${home}/log/opencode.log`);
    // This function is synchronous, so it cannot use `import()`.
    const sqlite = process.getBuiltinModule("node:sqlite");
    const database = new sqlite.DatabaseSync(path, { readOnly: true });
    try {
      return holders.sort((a, b) => a.started - b.started).flatMap(({ pid, started }) => {
        const at = runs.findIndex(({ began }) => began >= started && began < started + LONGEST_START);
        const shown = at >= 0 && shownSession(database, runs.splice(at, 1)[0]);
        return shown ? { ...shown, pid, headless: processes.argumentsOf(pid)[1] === "run" } : [];
      });
    } finally {
      database.close();
    }
  },
};

/** Oldest first. */
function runsIn(log: string): Run[] {
  const runs = new Map<string, Run>();
  for (const line of linesFromEnd(log, LOG_BYTES)) {
    const [, timestamp, name, message] = /^timestamp=(\S+) level=\w+ run=(\w+) (.*)/.exec(line) ?? [];
    if (!name) continue;
    const time = Date.parse(timestamp);
    const run = runs.get(name) ?? runs.set(name, { began: time, sessions: new Set() }).get(name)!;
    const session = /^message=loop session\.id=(\w+)/.exec(message)?.[1];
    if (session) run.sessions.add(session);
    if (run.sessions.size === 0 && /^message=asking id=per_/.test(message)) run.asked ??= time;
    run.began = time;
  }
  return [...runs.values()].sort((a, b) => a.began - b.began);
}

function shownSession(database: DatabaseSync, { began, sessions, asked }: Run): OpenSession | undefined {
  const dataOf = (sql: string, key: string): JsonObject[] =>
    database.prepare(sql).all(key).map((row) => ({ ...parseObject(String(row.data)), id: row.id }));
  const isMain = database.prepare("SELECT 1 FROM session WHERE id = ? AND parent_id IS NULL");
  const id = [...sessions].find((each) => isMain.get(each));
  if (!id) return undefined;
  const messages = dataOf("SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created DESC LIMIT 50", id);
  const [last = {}] = messages;
  // Version 2 leaves these tables as they were.
  if (Number(asObject(last.time).created ?? 0) < began) return { id };
  const completed = asInteger(asObject(last.time).completed);
  if (completed) return { id, state: "idle", since: completed };

  for (const { tool, state } of dataOf("SELECT id, data FROM part WHERE message_id = ? ORDER BY id", String(last.id))) {
    const { status, input, metadata, time } = asObject(state);
    if (status !== "running") continue;
    const since = asInteger(asObject(time).start);
    if (tool === "question") return { id, state: "waiting", since, waitingFor: INPUT, pending: questionIn(input) };
    // A command has metadata from the moment that it starts. Of other tools, nothing shows that they were allowed.
    if (!asked || metadata) continue;
    if (tool !== "bash") return { id };
    return { id, state: "waiting", since: asked, waitingFor: PERMISSION, pending: asText(asObject(input).command) };
  }
  return { id, state: "busy", since: asInteger(asObject(messages.find(({ role }) => role === "user")?.time).created) };
}
