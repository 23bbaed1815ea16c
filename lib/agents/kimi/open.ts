import { namesIn } from "../../core/files.ts";
import { asInteger, asObject, asText } from "../../core/json.ts";
import type { ProcessTable } from "../../core/process_table.ts";
import { INPUT, type OpenSession, type OpenSigns, PERMISSION } from "../open_signs.ts";
import { recordsFromEnd } from "../shared/file_end.ts";
import { questionIn } from "../shared/questions.ts";
import { sideObject } from "../shared/side_files.ts";
import { findSession, MAIN_WIRE, WIRE } from "./home.ts";

type State = Omit<OpenSession, "id">;

const WANTED = /^\{"type":"(?:turn\.(?:prompt|ended)|interaction\.)/;
const MOST_TURN_BYTES = 8 * 1024 * 1024;

/**
 * An open session has a marker in its folder, and its transcript records each turn and each dialog. Only the hooks tell
 * which folders to look in, and the lock that a session has while it works or waits.
 */
export const open: OpenSigns = {
  isPartial: true,
  sessions({ home, notes, processes }) {
    const locked = namesIn(`${home}/locks/sessions`).map((name) => name.replace(/\.lock$/, ""));
    return [...new Set([...locked, ...notes.map(({ id }) => id)])].flatMap((id) => {
      const folder = findSession(home, id);
      const holder = folder && holderOf(folder, processes);
      return holder ? { id, pid: holder.pid, ...activityIn(folder, holder.started) } : [];
    });
  },
};

/** The process on this machine that has the session in this folder open. */
export function holderOf(folder: string, processes: ProcessTable): { pid: number; started: number } | undefined {
  return namesIn(`${folder}/presence`).map((name) => sideObject(`${folder}/presence/${name}`))
    .filter(({ hostname }) => hostname === Deno.hostname())
    .map(({ pid, startedAt }) => ({ pid: asInteger(pid) ?? 0, started: asInteger(startedAt) ?? 0 }))
    .find(({ pid, started }) => processes.stillRuns(pid, { time: started }));
}

function activityIn(folder: string, opened: number): State {
  // A subagent's dialogs are in its own transcript.
  const waiting = namesIn(`${folder}/agents`).map((agent) => stateOf(`${folder}/agents/${agent}/${WIRE}`, opened))
    .find(({ state }) => state === "waiting");
  return waiting ?? stateOf(`${folder}/${MAIN_WIRE}`, opened);
}

function stateOf(wire: string, opened: number): State {
  const resolved = new Set<unknown>();
  for (const { type, id, kind, request, time } of recordsFromEnd(wire, WANTED, MOST_TURN_BYTES)) {
    const since = asInteger(time) ?? 0;
    // What an earlier process left unfinished is over.
    if (since < opened) return { state: "idle", since: opened };
    if (type === "turn.prompt") return { state: "busy", since };
    if (type === "turn.ended") return { state: "idle", since };
    if (type === "interaction.resolved") resolved.add(id);
    if (resolved.has(id)) continue;
    if (kind === "question") return { state: "waiting", since, waitingFor: INPUT, pending: questionIn(request) };
    const { display, action } = asObject(request);
    return { state: "waiting", since, waitingFor: PERMISSION, pending: asText(asObject(display).command ?? action) };
  }
  return {};
}
