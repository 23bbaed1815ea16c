// Work that must be finished even if the process that began it is killed. Each piece is a small file while it lasts.
import { unlessForbidden } from "../core/errors.ts";
import { namesIn, readText, removePath, writeAtomic } from "../core/files.ts";
import { asText, parseObject } from "../core/json.ts";
import { dataDir, fileNameOf } from "../core/paths.ts";
import { sessionKey, type SessionName } from "../core/session.ts";
import { fingerprint } from "../core/text.ts";

export interface Pending extends SessionName {
  /** `end` is what the background job does after a session's end, and `erase` is the work of `xd`. */
  work: "end" | "erase";
  /** The directories whose handoff logs may speak of the session. */
  dirs?: string[];
  /** The process that is doing it. */
  pid?: number;
  /** For an end, what `environmentName` gave in the session's hook. */
  environment?: string;
  /** Tells this piece from a later one for the same session. */
  since: number;
}

/** Variables that only tell one terminal, process or session from the next. */
const OF_ONE_SESSION = [
  /(?:SESSION|THREAD|CONVERSATION|WINDOW|PANE|SURFACE)_?ID$/,
  /(?:_PID|_PANE|TTY|_PROJECT_DIR|_NOTES_DIR|_ENV_FILE|_SSE_PORT|_MESSAGING_SOCKET|_MESSAGING_TOKEN)$/,
  /^(?:_|PWD|OLDPWD|SHLVL|TMUX|COLUMNS|LINES|SSH_CLIENT|SSH_CONNECTION)$/,
];

/**
 * A name for this process's environment. Two processes with the same name can do each other's work. Almost any variable
 * may choose the account, the server or the shell's history, so all but the ones above count.
 */
export function environmentName(): string {
  return nameOfVariables((name) => !OF_ONE_SESSION.some((pattern) => pattern.test(name)));
}

/** A short name that stands for the values of the chosen variables. */
export function nameOfVariables(isChosen: (name: string) => boolean): string {
  const variables = Object.entries(Deno.env.toObject()).filter(([name]) => isChosen(name));
  return fingerprint(JSON.stringify(variables.sort())).toString(36);
}

function pendingDir(): string {
  return `${dataDir()}/pending`;
}

function fileOf(pending: SessionName & Pick<Pending, "work">): string {
  return `${pendingDir()}/${pending.work}-${fileNameOf(sessionKey(pending))}.json`;
}

export function notePending(pending: Pending): void {
  const environment = pending.work === "end" ? environmentName() : undefined;
  writeAtomic(fileOf(pending), JSON.stringify({ ...pending, environment }));
}

export function pendingWork(work: Pending["work"]): Pending[] {
  const names = unlessForbidden(() => namesIn(pendingDir())) ?? [];
  return names.filter((name) => name.startsWith(`${work}-`) && name.endsWith(".json"))
    .map((name) => parseObject(readText(`${pendingDir()}/${name}`) ?? "") ?? {})
    .filter(({ tool, id }) => typeof tool === "string" && asText(id)) as unknown as Pending[];
}

/** False once it is finished, or a later piece for the same session has taken its place. */
export function isPending(pending: Pending): boolean {
  return parseObject(readText(fileOf(pending)) ?? "")?.since === pending.since;
}

export function noteFinished(pending: Pending): void {
  if (isPending(pending)) removePath(fileOf(pending));
}

export function dropPending(work: Pending["work"], session: SessionName): void {
  removePath(fileOf({ ...session, work }));
}
