import { namesIn } from "../../core/files.ts";
import { asArray, asInteger, asObject, asText, asTime, type JsonObject } from "../../core/json.ts";
import { portable } from "../../core/paths.ts";
import type { ProcessTable } from "../../core/process_table.ts";
import { type HookNote, INPUT, type OpenSession, type OpenSigns, PERMISSION } from "../open_signs.ts";
import { recordsFromEnd } from "../shared/file_end.ts";
import { hasStartedCommand } from "../shared/hook_signs.ts";
import { questionIn } from "../shared/questions.ts";
import { sideObject } from "../shared/side_files.ts";
import { settingsFolder } from "./home.ts";

/** The tools whose approval shows at once, in the transcript or as a new process. */
const VISIBLY_ANSWERED = /^(?:run_shell_command|monitor|edit|write_file|ask_user_question|exit_plan_mode)$/;

/** Each running Qwen Code but a one-shot run has a file in `sessions/`. A killed one leaves it behind. */
export function registered(home: string): JsonObject[] {
  const folder = `${settingsFolder(home)}/sessions`;
  return namesIn(folder).filter((name) => name.endsWith(".json")).map((name) => sideObject(`${folder}/${name}`));
}

export const open: OpenSigns = {
  isPartial: true,
  sessions: ({ home, notes, processes }) =>
    registered(home).flatMap((record) => {
      const [id, pid, time] = [asText(record.sessionId), asInteger(record.pid), asInteger(record.startedAt)];
      const startTicks = asText(record.procStart)?.split(":")[1];
      if (!id || !pid || !processes.stillRuns(pid, { startTicks, time })) return [];
      const dir = portable(String(record.projectRoot ?? record.cwd));
      const note = notes.find((each) => each.id === id);
      const stem = `${home}/projects/${dir.replace(/[^A-Za-z0-9]/g, "-")}/chats/${id}`;
      return { id, pid, dir, ...activityOf(stem, time ?? 0, note, processes) };
    }),
  request({ hook_event_name, session_id, agent_id, tool_name, tool_input }) {
    const session = asText(session_id);
    if (hook_event_name !== "PermissionRequest" || !session) return undefined;
    const { command, file_path } = asObject(tool_input);
    const question = questionIn(tool_input);
    return {
      session,
      waitingFor: question ? INPUT : PERMISSION,
      pending: question ?? asText(command) ?? [tool_name, file_path].join(" ").trim(),
      asker: asText(agent_id),
      isOpaque: !VISIBLY_ANSWERED.test(String(tool_name)),
    };
  },
};

/** `stem` is the transcript's path without its ending. The file of telemetry beside it logs each request and call. */
function activityOf(
  stem: string,
  opened: number,
  note: HookNote | undefined,
  processes: ProcessTable,
): Omit<OpenSession, "id"> {
  const [last = {}] = recordsFromEnd(`${stem}.jsonl`, /"type":"(?:user|assistant|tool_result)"|"subtype":"rewind"/);
  const logged = (wanted: RegExp): JsonObject => recordsFromEnd(`${stem}.telemetry.json`, wanted).next().value ?? {};
  const since = asTime(last.timestamp) ?? 0;
  // Only the main conversation's prompts have `########` in their ids.
  const finishedCall = note?.request?.asker ? /\.tool_call"/ : /\.tool_call".*########/;
  if (note?.request && (asTime(logged(finishedCall).timestamp) ?? 0) < note.time) {
    const { request, time } = note;
    if (hasStartedCommand(note, processes, 0)) return { state: "busy", since: time };
    return request.isOpaque
      ? {}
      : { state: "waiting", since: time, waitingFor: request.waitingFor, pending: request.pending };
  }
  if (since < opened) return { state: "idle", since: opened };
  if (last.type === "assistant") {
    const hasCalls = asArray(asObject(last.message).parts).some((part) => asObject(part).functionCall);
    // Without the hooks, a call that runs looks the same as one that waits.
    return hasCalls ? note ? { state: "busy", since } : {} : { state: "idle", since };
  }
  // The last request of the main conversation may have been cancelled, or have failed.
  const request = logged(/^(?!.*subagentId).*request_lifecycle/);
  const { outcome = "success" } = asObject(asObject(request.systemPayload).uiEvent);
  const hasStopped = last.subtype === "rewind" || asObject(last.toolCallResult).status === "cancelled" ||
    (outcome !== "success" && (asTime(request.timestamp) ?? 0) >= since);
  return { state: hasStopped ? "idle" : "busy", since };
}
