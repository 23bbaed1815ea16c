import { statOf } from "../../core/files.ts";
import { asArray, asObject, asText, asTime, type JsonObject } from "../../core/json.ts";
import type { ProcessTable } from "../../core/process_table.ts";
import type { HookRegistration } from "../hook_event.ts";
import { type HookNote, INPUT, type OpenSession, type OpenSigns, PERMISSION } from "../open_signs.ts";
import { recordsFromEnd } from "../shared/file_end.ts";
import { hasStartedCommand, notedSessions } from "../shared/hook_signs.ts";
import { questionIn } from "../shared/questions.ts";

/** This hook is only told of a prompt, and cannot answer it. */
export const STATE_HOOKS: HookRegistration[] = [{
  event: "Notification",
  options: { name: "xmarks", timeout: 10_000 },
}];

/** The prompts whose answer shows at once, in the transcript or as a new process. */
const VISIBLY_ANSWERED: unknown[] = ["exec", "sandbox_expansion", "edit", "ask_user", "exit_plan_mode"];

/** Gemini CLI leaves no sign of an open session, so only the hooks' notes tell of one. */
export const open: OpenSigns = {
  isPartial: true,
  sessions: (lookout) => notedSessions(lookout, activityOf),
  request({ hook_event_name, notification_type, session_id, details }) {
    const session = asText(session_id);
    if (hook_event_name !== "Notification" || notification_type !== "ToolPermission" || !session) return undefined;
    const { type, command, filePath, title } = asObject(details);
    if (type === "ask_user") return { session, waitingFor: INPUT };
    return {
      session,
      waitingFor: PERMISSION,
      pending: asText(command) ?? (asText(filePath) ? `Edit ${filePath}` : asText(title)),
      isOpaque: !VISIBLY_ANSWERED.includes(type),
    };
  },
  // The hook is not told the question.
  pending: ({ transcript = "" }, waitingFor) =>
    waitingFor === INPUT
      ? questionIn(
        asArray(lastMessage(transcript).toolCalls).map(asObject).findLast(({ name }) => name === "ask_user")?.args,
      )
      : undefined,
};

function lastMessage(transcript: string): JsonObject {
  const [last = {}] = recordsFromEnd(transcript, /^\{ ?"id"/);
  return last;
}

function activityOf(note: HookNote, processes: ProcessTable): Omit<OpenSession, "id"> {
  const { event, time: since, request, transcript = "" } = note;
  if (event === "start") return { state: "idle", since };
  if (request && Number(statOf(transcript)?.mtime) <= since) {
    if (hasStartedCommand(note, processes)) return { state: "busy", since };
    return request.isOpaque
      ? {}
      : { state: "waiting", since, waitingFor: request.waitingFor, pending: request.pending };
  }
  const last = lastMessage(transcript);
  const time = asTime(last.timestamp) ?? 0;
  const calls = asArray(last.toolCalls).map(asObject);
  const isCancelled = calls.length > 0 && calls.every(({ status }) => status === "cancelled");
  // What the user runs with `!` or `/` is recorded as a message, but starts no turn.
  const isAside = /^\[?(?:\{"text":)?"(?:\/|I ran the following shell command)/.test(
    JSON.stringify(last.content) ?? "",
  );
  const hasEnded = last.type === "user" ? isAside && time > since + 1000 : calls.length === 0;
  return isCancelled || (hasEnded && time >= since) ? { state: "idle", since: time } : { state: "busy", since };
}
