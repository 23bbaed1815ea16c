import { namesIn, readText } from "../../core/files.ts";
import { asInteger, asText, parseObject } from "../../core/json.ts";
import { isRunning } from "../../core/processes.ts";
import type { OpenSession, OpenSigns } from "../agent.ts";

const STATES = ["waiting", "busy", "idle"] as const;

/** Each running Claude Code keeps `sessions/PID.json` current. A killed one leaves the file behind. */
export const open: OpenSigns = {
  sessions: (home) =>
    namesIn(`${home}/sessions`).filter((name) => /^\d+\.json$/.test(name))
      .flatMap((name) => openSession(`${home}/sessions/${name}`) ?? []),
};

function openSession(path: string): OpenSession | undefined {
  const record = parseObject(readText(path) ?? "") ?? {};
  const [id, pid] = [asText(record.sessionId), asInteger(record.pid)];
  const startTicks = /^\d+$/.test(String(record.procStart)) ? String(record.procStart) : undefined;
  if (!id || !pid || !isRunning(pid, startTicks)) return undefined;
  const state = STATES.find((known) => known === record.status);
  const waitingFor = state === "waiting" ? asText(record.waitingFor) : undefined;
  return { id, pid, state, since: state && asInteger(record.statusUpdatedAt), waitingFor };
}
