// Work that must be finished even if the process that began it is killed. Each piece is a small file while it lasts.
import { unlessForbidden } from "../core/errors.ts";
import { namesIn, readText, removePath, writeAtomic } from "../core/files.ts";
import { asText, parseObject } from "../core/json.ts";
import { dataDir, fileNameOf } from "../core/paths.ts";
import { sessionKey, type SessionName } from "../core/session.ts";

export interface Pending extends SessionName {
  /** `end` is what the background job does after a session's end, and `erase` is the work of `xd`. */
  work: "end" | "erase";
  /** The directories whose handoff logs may speak of the session. */
  dirs?: string[];
  /** The process that is doing it. */
  pid?: number;
  /** Tells this piece from a later one for the same session. */
  since: number;
}

function pendingDir(): string {
  return `${dataDir()}/pending`;
}

function fileOf(pending: Pending): string {
  return `${pendingDir()}/${pending.work}-${fileNameOf(sessionKey(pending))}.json`;
}

export function notePending(pending: Pending): void {
  writeAtomic(fileOf(pending), JSON.stringify(pending));
}

export function pendingWork(work: Pending["work"]): Pending[] {
  const names = unlessForbidden(() => namesIn(pendingDir())) ?? [];
  return names.filter((name) => name.startsWith(`${work}-`) && name.endsWith(".json"))
    .map((name) => parseObject(readText(`${pendingDir()}/${name}`) ?? "") ?? {})
    .filter(({ tool, id }) => typeof tool === "string" && asText(id)) as unknown as Pending[];
}

export function noteFinished(pending: Pending): void {
  if (parseObject(readText(fileOf(pending)) ?? "")?.since === pending.since) removePath(fileOf(pending));
}
