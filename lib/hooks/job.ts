import { CallNotMade } from "../agents/agent.ts";
import { AGENTS } from "../agents/registry.ts";
import { keepDueSessions, keepThoseDue } from "../archive/keep_due.ts";
import { OCCASIONS } from "../core/detach.ts";
import { attempt, logFailure, NO_SUMMARY } from "../core/failure_log.ts";
import { writeAll } from "../core/files.ts";
import type { JsonObject } from "../core/json.ts";
import { fileNameOf, programPath } from "../core/paths.ts";
import { type Session, sessionKey } from "../core/session.ts";
import { VERSION } from "../core/version.ts";
import { eraseOutdated, finishInterruptedDeletions } from "../deletion/delete.ts";
import { type PendingLog, pendingLog } from "../handoff/pending_log.ts";
import { gatherLogs, hasRelayHooks, removeRelayHooks } from "../handoff/upgrade.ts";
import { isDeleted } from "../marks/deletions.ts";
import {
  environmentName,
  isPending,
  nameOfVariables,
  noteFinished,
  type Pending,
  pendingWork,
} from "../marks/pending.ts";
import { updateRow } from "../marks/rows.ts";
import { keepRankingCurrent, prepareRanking } from "../recall/best.ts";
import { flushCrashedSessions, flushEndedSession } from "../shell_history/automatic.ts";
import { Store } from "../store/store.ts";
import { isSummaryDue, summarize, withSummarySlot } from "../summary/summarize.ts";
import { inTurn, isJobWaiting, unlessAnotherWill } from "./job_queue.ts";

const USAGE = "Usage: xmarks-summarize start|end|keep [AGENT:ID]\n\nHooks run this; see xmarks summarize.\n";

/** All that is too slow for a hook. Returns the exit code. */
export async function runBackgroundJob([occasion, key = ""]: string[]): Promise<number> {
  if (occasion === "--version") {
    writeAll(Deno.stdout, `xmarks ${VERSION}\n`);
    return 0;
  }
  if (!OCCASIONS.some((known) => known === occasion)) {
    writeAll(occasion === "--help" ? Deno.stdout : Deno.stderr, USAGE);
    return occasion === "--help" ? 0 : 2;
  }
  await withStore((store) => occasion === "keep" && key ? keepOne(store, key) : work(store, occasion, key));
  return 0;
}

async function withStore(use: (store: Store) => Promise<void>): Promise<void> {
  using store = new Store();
  await attempt("job", () => use(store));
  for (const warning of store.takeWarnings()) logFailure("warning", warning);
}

async function keepOne(store: Store, key: string): Promise<void> {
  await keepThoseDue(store, await store.sessions({ keys: [key], withUnlisted: true }, "everything"));
}

async function work(store: Store, occasion: string, key: string): Promise<void> {
  const isSetup = occasion === "keep";
  const takeTurn = isSetup ? inTurn : unlessAnotherWill;
  const own = pendingWork("end").find((pending) => occasion === "end" && sessionKey(pending) === key);
  const queue = own ? queueOf(own) : `${occasion}-${environmentName()}`;
  const taken = await takeTurn(queue, async () => {
    const ends = await endsFor(occasion, queue);
    const ended = await wrapUp(store, ends);
    if (occasion !== "end") await attempt("flush", () => flushCrashedSessions(store, key));
    // Setup's pass moves the logs of every repository. Later ones look only where a session has just run.
    await attempt("log", async () => gatherLogs(isSetup ? await store.dirs() : ended.flatMap(({ dir }) => dir ?? [])));
    return { ends, ended };
  });
  if (!taken) return;

  // What follows can take minutes, so the next job need not wait for it. Nor does a stalled model hold up keeping.
  const { ends, ended } = taken;
  const described = ends.map((end) => {
    const session = ended.find((each) => sessionKey(each) === sessionKey(end));
    return attempt("summary", () => finishEnd(end, session && (() => describe(store, session, occasion !== "end"))));
  });
  await attempt("keep", () => keepThoseDue(store, ended));
  await Promise.all([
    ...described,
    attempt("job", () => takeTurn(`shared-${scopeName()}`, () => withStore((fresh) => doSharedWork(fresh, isSetup)))),
  ]);
  if (ends.length > 0 && store.settings.get("sync.auto") === "on") await attempt("sync", syncUnattended);
}

/** Several jobs may have taken up one end. Only the first to get its slot asks the model, even if that fails. */
async function finishEnd(end: Pending, lastStep: (() => Promise<void>) | undefined): Promise<void> {
  if (!lastStep) return noteFinished(end);
  await withSummarySlot(end, async () => {
    if (isPending(end)) await lastStep().finally(() => noteFinished(end));
  });
}

function queueOf({ environment }: Pending): string {
  return `end-${fileNameOf(String(environment))}`;
}

/** A start makes up for every job that was killed. If one is only slow, locks keep its work from being done twice. */
async function endsFor(occasion: string, ownQueue: string): Promise<Pending[]> {
  const queues = Map.groupBy(pendingWork("end"), queueOf);
  if (occasion === "end") return queues.get(ownQueue) ?? [];
  for (const queue of [...queues.keys()]) if (await isJobWaiting(queue)) queues.delete(queue);
  return [...queues.values()].flat();
}

/** Does the quick part of the work after these ends, and gives their sessions. */
async function wrapUp(store: Store, ends: Pending[]): Promise<Session[]> {
  const ended: Session[] = [];
  await attempt("index", async () => {
    ended.push(...await store.sessions({ keys: ends.map(sessionKey), withUnlisted: true }, "everything"));
  });
  for (const session of ended) {
    await attempt("end", () => completeRow(session));
    await attempt("flush", () => flushEndedSession(store, session));
  }
  return ended;
}

/** The same in two jobs that see the same sessions, files and settings. */
function scopeName(): string {
  const homes = AGENTS.flatMap(({ homes }) => homes.variables ?? []).map(({ name }) => name);
  return nameOfVariables((name) => homes.includes(name) || /^XMARKS_|^XDG_\w+_HOME$/.test(name));
}

/** The work that concerns all sessions. */
async function doSharedWork(store: Store, isSetup: boolean): Promise<void> {
  await attempt("git", () => hasRelayHooks() && removeRelayHooks());
  await attempt("erase", () => finishInterruptedDeletions(store).then(() => eraseOutdated(store)));
  // Setup's pass builds the word index, so that the first search need not.
  await attempt("words", () => isSetup ? prepareRanking(store) : keepRankingCurrent(store));
  await attempt("keep", () => keepDueSessions(store));
}

/** In a process of its own, which notes each host's failure for doctor. */
async function syncUnattended(): Promise<void> {
  await new Deno.Command(programPath("xmarks"), { args: ["sync", "--unattended"], stdin: "null" }).output();
}

/** The hook leaves a very large transcript uncounted. */
async function completeRow(session: Session): Promise<void> {
  const { prompts, firstPrompt } = session;
  await updateRow(session, (row) => {
    const isComplete = !row || !prompts || (row.prompts === prompts && row.summary);
    return isComplete ? undefined : { ...row, prompts, summary: row.summary || firstPrompt };
  });
}

/** Writes the summary and, where one is due, the handoff log, from at most one model call. */
async function describe(store: Store, session: Session, isLate: boolean): Promise<void> {
  if (!session.prompts || !(session.transcript || session.kept) || isDeleted(session)) return;
  let log: PendingLog | undefined;
  let answer: JsonObject | undefined;
  await attempt("log", async () => log = await pendingLog(store, session, isLate));
  if (await isSummaryDue(store, session)) {
    try {
      answer = await summarize(store, session, log);
    } catch (error) {
      logFailure(error instanceof CallNotMade ? NO_SUMMARY : "summary", error);
    }
  }
  if (!isDeleted(session)) await attempt("log", () => log?.write(answer));
}
