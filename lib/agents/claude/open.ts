import { namesIn, readText, statOf } from "../../core/files.ts";
import { asArray, asInteger, asObject, asText, type JsonObject, parseObject } from "../../core/json.ts";
import { portable } from "../../core/paths.ts";
import type { ProcessTable } from "../../core/process_table.ts";
import { INPUT, type OpenSession, type OpenSigns, PERMISSION, STATES } from "../open_signs.ts";
import { recordsFromEnd } from "../shared/file_end.ts";
import { questionIn } from "../shared/questions.ts";

const SUBAGENT_TOOLS: unknown[] = ["Agent", "Task"];
const SEARCHED_BYTES = 8 * 1024 * 1024;

/** Each running Claude Code keeps `sessions/PID.json` current. A killed one leaves the file behind. */
export const open: OpenSigns = {
  signalReason: "other",
  sessions: ({ home, processes }) =>
    namesIn(`${home}/sessions`).filter((name) => /^\d+\.json$/.test(name))
      .flatMap((name) => openSession(parseObject(readText(`${home}/sessions/${name}`) ?? "") ?? {}, processes) ?? []),
  pending({ transcript }, waitingFor = PERMISSION) {
    if (!transcript || ![PERMISSION, INPUT].includes(waitingFor)) return undefined;
    const call = pendingCall(transcript) ?? subagentFiles(transcript).values().map(pendingCall).find(Boolean);
    return call && describeCall(call);
  },
};

function openSession(record: JsonObject, processes: ProcessTable): OpenSession | undefined {
  const [id, pid] = [asText(record.sessionId), asInteger(record.pid)];
  if (!id || !pid || !isStillRunning(pid, record, processes)) return undefined;
  const state = STATES.find((known) => known === record.status);
  return {
    id,
    pid,
    dir: asText(record.cwd) && portable(String(record.cwd)),
    headless: asText(record.entrypoint)?.startsWith("sdk"),
    state,
    since: state && asInteger(record.statusUpdatedAt),
    waitingFor: state === "waiting" ? asText(record.waitingFor) : undefined,
  };
}

function isStillRunning(
  pid: number,
  { pidDomain, procStart, startedAt }: JsonObject,
  processes: ProcessTable,
): boolean {
  const domain = asText(pidDomain);
  if (domain && domain !== processes.machine) {
    // The process belongs to another machine. That is certain only on Linux, where we know the form of the name.
    if ([domain, processes.machine].some((name) => name.startsWith("linux:"))) return false;
  }
  if (procStart === undefined) return processes.stillRuns(pid, {});
  return processes.stillRuns(pid, { startTicks: /^\d+$/.exec(String(procStart))?.[0], time: asInteger(startedAt) });
}

/** The first call of the model's last message that has neither started nor got a result. */
function pendingCall(transcript: string): JsonObject | undefined {
  const settled = new Set<unknown>();
  const calls: JsonObject[] = [];
  let lastMessage: unknown;
  for (const record of recordsFromEnd(transcript, /"(?:assistant|tool_result|call-started)"/, SEARCHED_BYTES)) {
    const message = asObject(record.message);
    const blocks = asArray(message.content).map(asObject);
    if (record.type === "call-started") settled.add(asObject(record.call).id);
    for (const block of blocks) if (block.type === "tool_result") settled.add(block.tool_use_id);
    if (record.type !== "assistant") continue;
    if ((lastMessage ??= message.id) !== message.id) break;
    calls.unshift(...blocks.filter(({ type }) => type === "tool_use"));
  }
  return calls.find(({ id, name }) => !settled.has(id) && !SUBAGENT_TOOLS.includes(name));
}

/** Newest first. */
function subagentFiles(transcript: string): string[] {
  const folder = transcript.replace(/\.jsonl$/, "/subagents");
  return namesIn(folder).filter((name) => name.endsWith(".jsonl")).map((name) => `${folder}/${name}`)
    .map((path) => ({ path, changed: Number(statOf(path)?.mtime) }))
    .sort((a, b) => b.changed - a.changed).map(({ path }) => path);
}

function describeCall({ name, input }: JsonObject): string {
  const { command, file_path, notebook_path, url, query, plan } = asObject(input);
  if (name === "ExitPlanMode") return ["Plan", /^#+ *(.+)/m.exec(asText(plan) ?? "")?.[1]].filter(Boolean).join(": ");
  const subject = asText(file_path ?? notebook_path ?? url ?? query);
  return asText(command) ?? questionIn(input) ?? [name, subject].filter(Boolean).join(" ");
}
