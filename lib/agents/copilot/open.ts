import { namesIn, readText, statOf } from "../../core/files.ts";
import { asArray, asObject, asText, asTime, type JsonObject, parseObject } from "../../core/json.ts";
import { INPUT, type Lookout, type OpenSession, type OpenSigns, PERMISSION } from "../open_signs.ts";
import { recordsFromEnd } from "../shared/file_end.ts";
import { questionIn } from "../shared/questions.ts";
import { EVENTS, SESSIONS } from "./home.ts";

const WANTED = /"type": ?"(?:permission\.|tool\.execution_[sc]|assistant\.(?:turn|message")|user\.m|session\.|abort)/;
const RESTING: unknown[] = ["abort", "session.start", "session.resume", "session.error", "session.shutdown"];

/** An open session's folder holds `inuse.PID.lock`, and its events record each prompt and its answer. */
export const open: OpenSigns = {
  sessions(lookout) {
    // Older releases keep no list of the open ones.
    const listed = parseObject(readText(`${lookout.home}/open-sessions-state.json`) ?? "");
    const ids = listed ? Object.keys(listed) : namesIn(`${lookout.home}/${SESSIONS}`);
    return ids.flatMap((id) => openSession(id, lookout) ?? []);
  },
  session: openSession,
};

function openSession(id: string, { home, processes }: Lookout): OpenSession | undefined {
  const folder = `${home}/${SESSIONS}/${id}`;
  const holds = (pid: number): boolean => {
    const hold = statOf(`${folder}/inuse.${pid}.hold`);
    return (hold && processes.locks()?.some((lock) => lock.pid === pid && lock.inode === hold.ino)) ??
      processes.stillRuns(pid, { time: Number(statOf(`${folder}/inuse.${pid}.lock`)?.mtime) });
  };
  const pid = namesIn(folder).flatMap((name) => /^inuse\.(\d+)\.lock$/.exec(name)?.[1] ?? []).map(Number).find(holds);
  return pid ? { id, pid, ...activityOf(`${folder}/${EVENTS}`) } : undefined;
}

function activityOf(events: string): Omit<OpenSession, "id"> {
  const settled = new Set<unknown>();
  let isBusy = false;
  let turnEnded: number | undefined;
  for (const { type, agentId, timestamp, data: fields } of recordsFromEnd(events, WANTED)) {
    const [data, since] = [asObject(fields), asTime(timestamp)];
    if (type === "permission.completed") settled.add(data.requestId);
    else if (type === "tool.execution_complete") settled.add(data.toolCallId);
    else if (type === "permission.requested" && !settled.has(data.requestId)) {
      return { state: "waiting", since, waitingFor: PERMISSION, pending: subjectOf(asObject(data.permissionRequest)) };
    } else if (type === "tool.execution_start" && data.toolName === "ask_user" && !settled.has(data.toolCallId)) {
      const pending = questionIn(data.arguments) ?? asText(asObject(data.arguments).message);
      return { state: "waiting", since, waitingFor: INPUT, pending };
    } else if (agentId) continue;
    else if (type === "user.message") return { state: "busy", since };
    else if (RESTING.includes(type)) return isBusy ? { state: "busy" } : { state: "idle", since };
    else if (type === "assistant.turn_start") isBusy = true;
    else if (type === "assistant.turn_end") turnEnded ??= since;
    else if (type === "assistant.message" && !isBusy) {
      // Each call of the model counts as a turn. The work ends with one that calls no tool.
      if (turnEnded && asArray(data.toolRequests).length === 0) return { state: "idle", since: turnEnded };
      if (turnEnded) return {};
      isBusy = true;
    }
  }
  return isBusy ? { state: "busy" } : {};
}

function subjectOf({ fullCommandText, kind, fileName, path, url, toolName }: JsonObject): string | undefined {
  return asText(fullCommandText) ?? [kind, fileName ?? path ?? url ?? toolName].filter(asText).join(" ");
}
