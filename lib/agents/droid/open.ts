import { asArray, asObject, asText, asTime, type JsonObject } from "../../core/json.ts";
import type { ProcessTable } from "../../core/process_table.ts";
import { type HookNote, INPUT, type OpenSession, type OpenSigns, PERMISSION } from "../open_signs.ts";
import { recordsFromEnd } from "../shared/file_end.ts";
import { hasStartedCommand, notedSessions } from "../shared/hook_signs.ts";

/** Hooks, notices and what the user runs with `!` are recorded as messages, but are no part of a turn. */
const PART_OF_TURN =
  /^\{"type":"(?:agent_turn|message"(?!.*(?:"visibility":"user_only"|"text":"\{\\"type\\":\\"bash_)))/;
/** Nothing shows when the user allows an MCP tool, or when a subagent asks. */
const OPAQUE_TOOL = /___|^Task$/;

/** Droid leaves no sign of an open session, so only the hooks' notes tell of one. */
export const open: OpenSigns = {
  isPartial: true,
  sessions: (lookout) => notedSessions(lookout, activityOf),
  request({ notification_type: type, session_id }) {
    const session = asText(session_id);
    const waitingFor = type === "permission_prompt" ? PERMISSION : type === "elicitation_dialog" && INPUT;
    return session && waitingFor ? { session, waitingFor } : undefined;
  },
};

function activityOf(note: HookNote, processes: ProcessTable): Omit<OpenSession, "id"> {
  const { event, time: since, request, transcript = "" } = note;
  const [last, before] = recordsFromEnd(transcript, PART_OF_TURN);
  if (!last) return event === "start" ? { state: "idle", since } : {};
  const time = asTime(last.timestamp ?? before?.timestamp) ?? 0;
  const { role, content } = asObject(last.message);
  const calls = asArray(content).map(asObject).filter(({ type }) => type === "tool_use");
  const hasEnded = !role || (role === "assistant" && calls.length === 0);
  if (hasEnded || (event === "start" && time < since)) return { state: "idle", since: Math.max(time, since) };
  const isAsked = request && calls.length > 0 && time <= since;
  if (calls.some(({ name }) => OPAQUE_TOOL.test(String(name)) && (isAsked || name === "Task"))) return {};
  if (!isAsked || hasStartedCommand(note, processes)) return { state: "busy", since };
  return { state: "waiting", since, waitingFor: request.waitingFor, pending: calls.map(subjectOf).join("; ") };
}

/** The hook is not told what the dialog is about. */
function subjectOf({ name, input }: JsonObject): string {
  const { command, questionnaire, file_path, title } = asObject(input);
  return asText(command) ?? /\[question\] *(.*)/.exec(asText(questionnaire) ?? "")?.[1] ??
    [name, file_path ?? title].filter(asText).join(" ");
}
