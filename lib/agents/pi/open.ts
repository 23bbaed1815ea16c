import { asObject, asText, asTime } from "../../core/json.ts";
import { type HookNote, INPUT, type OpenSession, type OpenSigns } from "../open_signs.ts";
import { recordsFromEnd } from "../shared/file_end.ts";

const PART_OF_A_TURN = /"message":\{"role":"(?:user|assistant|toolResult)"/;
/** A message may hold images. */
const MOST_BYTES = 16 * 1024 * 1024;

/** Pi leaves no sign of an open session, so only the hooks' notes tell of one. All its dialogs come from extensions. */
export const open: OpenSigns = {
  isPartial: true,
  signalReason: "signal",
  sessions: ({ notes }) => notes.map((note) => ({ id: note.id, pid: note.pid, dir: note.dir, ...activityOf(note) })),
  request({ event, id, title }) {
    if (typeof id !== "string" || (event !== "ask" && event !== "answered")) return undefined;
    // After an answer, only the transcript tells what goes on.
    return { session: id, waitingFor: INPUT, pending: asText(title), isOpaque: event === "answered" };
  },
};

function activityOf({ event, time, request, transcript = "" }: HookNote): Omit<OpenSession, "id"> {
  if (request && !request.isOpaque) return { state: "waiting", since: time, ...request };
  const [last = {}] = recordsFromEnd(transcript, PART_OF_A_TURN, MOST_BYTES);
  const { role, stopReason } = asObject(last.message);
  const written = asTime(last.timestamp) ?? 0;
  // A turn that was cut off before this start will not go on.
  const isBusy = (role === "assistant" ? stopReason === "toolUse" : written > 0) &&
    (event !== "start" || written > time);
  return isBusy ? { state: "busy", since: time } : { state: "idle", since: Math.max(time, written) };
}
