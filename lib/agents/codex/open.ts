import { namesIn, statOf } from "../../core/files.ts";
import { asObject, asText } from "../../core/json.ts";
import { portable } from "../../core/paths.ts";
import type { ProcessInfo, ProcessTable } from "../../core/process_table.ts";
import { fingerprint } from "../../core/text.ts";
import { DAY } from "../../core/time.ts";
import type { HookRegistration } from "../hook_event.ts";
import { type HookNote, type Lookout, type OpenSession, type OpenSigns, PERMISSION } from "../open_signs.ts";
import { startOfFile } from "../shared/file_end.ts";
import { listFolder } from "./layout.ts";
import { activityOf } from "./open_turn.ts";

/** A hook that runs in the background can neither hold up the prompt nor answer it. */
export const STATE_HOOKS: HookRegistration[] = [{ event: "PermissionRequest", options: { async: true } }];

/** This many bytes cover the fields of a rollout's first line that come before its long instructions. */
const HEADER_BYTES = 2048;

/** Codex holds a lock for each thread that is open. A killed client leaves the file, but not the lock. */
export const open: OpenSigns = {
  sessions: (lookout) =>
    namesIn(`${lookout.home}/thread-writer-locks`).flatMap((name) => /^([^.].*)\.lock$/.exec(name)?.[1] ?? [])
      .flatMap((id) => openThread(id, lookout) ?? []),
  request({ hook_event_name, session_id, agent_id, tool_name, tool_input }) {
    const session = asText(session_id);
    if (hook_event_name !== "PermissionRequest" || !session) return undefined;
    const request = { session, waitingFor: PERMISSION, asker: asText(agent_id) };
    const { command, description } = asObject(tool_input);
    const text = asText(command) ?? "";
    if (tool_name === "apply_patch") {
      return { ...request, pending: ["Edit", ...text.match(/(?<=^\*\*\* \w+ File: ).+/gm) ?? []].join(" ") };
    }
    // A command that asks for the network is running already, so no new process would show the answer.
    const isOpaque = tool_name !== "Bash" || asText(description)?.startsWith("network-access");
    return { ...request, pending: text, command: fingerprint(text), isOpaque };
  },
};

function openThread(id: string, { home, notes, processes }: Lookout): OpenSession | undefined {
  const lock = `${home}/thread-writer-locks/${id}.lock`;
  const lockInfo = statOf(lock);
  const note = notes.find((each) => each.id === id);
  // Reading the kernel's list of locks is slow, so it is skipped if a hook has already named a client that still runs.
  const client = note?.client && processes.stillRuns(note.client, { time: note.time }) && processes.get(note.client);
  const locks = client ? undefined : processes.locks();
  const held = locks?.find(({ inode }) => inode === lockInfo?.ino);
  if (!lockInfo || !(client || (locks ? held : isLocked(lock)))) return undefined;
  const holder = processes.get(held?.pid ?? note?.pid ?? 0);
  const rollout = note?.transcript ?? newestRollout(home, id);
  if (!rollout) return { id };

  const header = startOfFile(rollout, HEADER_BYTES);
  if (/"source": ?\{ ?"subagent"/.test(header)) return undefined;
  const dir = note?.dir ?? portable(JSON.parse(/"cwd": ?("(?:[^"\\]|\\.)*")/.exec(header)?.[1] ?? '""'));
  const isServed = held && header.includes('"codex-tui"') &&
    processes.argumentsOf(held.pid).includes("--managed-daemon");
  const shownBy = isServed
    ? terminalClient({ id, dir, opened: Number(lockInfo.mtime), note }, processes)
    : client || holder;
  // The server keeps a thread for a while after its terminal has gone.
  if (isServed && !shownBy) return undefined;

  const thread = { id, rollout, holder, processes };
  const asker = note?.request?.asker;
  const askersRollout = asker && newestRollout(home, asker);
  const ofAsker = askersRollout ? activityOf({ ...thread, id: asker, rollout: askersRollout }, note) : undefined;
  const activity = ofAsker?.state === "waiting" ? ofAsker : activityOf(thread, asker ? undefined : note);
  return { id, dir, pid: shownBy?.pid, headless: /"source": ?"exec"/.test(header), ...activity };
}

function isLocked(path: string): boolean {
  const file = Deno.openSync(path);
  try {
    return file.tryLockSync?.(false) === false;
  } finally {
    file.close();
  }
}

/**
 * Guesses which terminal shows a thread of the shared server, since nothing records it. It is the client whose command
 * line names the thread, or else the last one that started in its directory before the thread was opened.
 */
function terminalClient(
  { id, dir, opened, note }: { id: string; dir: string; opened: number; note?: HookNote },
  processes: ProcessTable,
): ProcessInfo | undefined {
  // Every Codex process holds some lock, so only the holders of locks need to be looked at.
  const clients = [...new Set(processes.locks()?.map(({ pid }) => pid))].flatMap((pid) => processes.get(pid) ?? [])
    .filter(({ name, hasTerminal }) => hasTerminal && name.startsWith("codex"))
    .map((client) => ({ ...client, argv: processes.argumentsOf(client.pid) }))
    .filter(({ argv }) => !argv.includes("--no-daemon") && argv[1] !== "exec").sort((a, b) => a.started - b.started);
  const here = clients.filter(({ pid }) => processes.directoryOf(pid) === dir);
  const resuming = clients.filter(({ argv }) => argv.some((word) => /^(?:resume$|fork$|-C|--cd)/.test(word)));
  const latestOf = (some: ProcessInfo[]): ProcessInfo | undefined => some.findLast(({ started }) => started <= opened);
  const naming = clients.findLast(({ argv }) => argv.includes(id));
  const resumedHere = resuming.filter((client) => here.includes(client));
  if (!note?.client) return naming ?? latestOf(here) ?? latestOf(resuming) ?? resumedHere[0];
  // Once that terminal has gone, an older one in the same directory must not be taken for it.
  return naming ?? clients.find(({ pid }) => pid === note.client) ??
    resumedHere.find(({ started }) => started > note.time);
}

/**
 * Finds a thread's newest rollout, since a rewind starts a new file. It searches from today back to the date in the id.
 */
function newestRollout(home: string, id: string): string | undefined {
  const began = /^\w{8}-\w{4}-7/.test(id) ? parseInt(id.slice(0, 8) + id.slice(9, 13), 16) : 0;
  const earliest = `${home}/sessions/${new Date((began || 0) - DAY).toISOString().slice(0, 10).replaceAll("-", "/")}`;
  const search = (path: string): string | undefined => {
    if (path < earliest.slice(0, path.length)) return undefined;
    return listFolder({ path, kind: "folder" }).reverse().values()
      .map((entry) => entry.kind === "folder" ? search(entry.path) : entry.session === id ? entry.path : undefined)
      .find(Boolean);
  };
  return search(`${home}/sessions`);
}
