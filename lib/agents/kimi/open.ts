import { namesIn } from "../../core/files.ts";
import { asInteger, asObject, asText } from "../../core/json.ts";
import { INPUT, type Lookout, type OpenSession, type OpenSigns, PERMISSION } from "../open_signs.ts";
import { recordsFromEnd } from "../shared/file_end.ts";
import { questionIn } from "../shared/questions.ts";
import { sideObject } from "../shared/side_files.ts";
import { findSession, MAIN_WIRE, WIRE } from "./home.ts";

type State = Omit<OpenSession, "id">;

const LOCKS = "locks/sessions";
const WANTED = /^\{"type":"(?:turn\.(?:prompt|ended)|interaction\.)/;

/** An open session has a lock that names its process, and its transcript records each turn and each dialog. */
export const open: OpenSigns = {
  sessions: (lookout) =>
    namesIn(`${lookout.home}/${LOCKS}`).filter((name) => name.endsWith(".lock"))
      .flatMap((name) => openSession(name.slice(0, -".lock".length), lookout) ?? []),
  session: openSession,
};

function openSession(id: string, { home, processes }: Lookout): OpenSession | undefined {
  const lock = sideObject(`${home}/${LOCKS}/${id}.lock`);
  const [pid, opened = 0] = [asInteger(lock.pid), asInteger(lock.startedAt)];
  if (!pid || lock.hostname !== Deno.hostname() || !processes.stillRuns(pid, { time: opened })) return undefined;
  // Kimi also keeps locks here that are no session's.
  const folder = findSession(home, id);
  if (!folder) return undefined;
  // A subagent's dialogs are in its own transcript.
  const waiting = namesIn(`${folder}/agents`).map((agent) => stateOf(`${folder}/agents/${agent}/${WIRE}`, opened))
    .find(({ state }) => state === "waiting");
  return { id, pid, ...waiting ?? stateOf(`${folder}/${MAIN_WIRE}`, opened) };
}

function stateOf(wire: string, opened: number): State {
  const resolved = new Set<unknown>();
  for (const { type, id, kind, request, time } of recordsFromEnd(wire, WANTED)) {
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
