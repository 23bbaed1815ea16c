import { CallNotMade } from "../agents/agent.ts";
import { keepDueSessions } from "../archive/keep_due.ts";
import { OCCASIONS } from "../core/detach.ts";
import { attempt, logFailure, NO_SUMMARY } from "../core/failure_log.ts";
import { writeAll } from "../core/files.ts";
import type { JsonObject } from "../core/json.ts";
import { programPath } from "../core/paths.ts";
import { type Session, sessionKey } from "../core/session.ts";
import { VERSION } from "../core/version.ts";
import { eraseOutdated, finishInterruptedDeletions } from "../deletion/delete.ts";
import { type PendingLog, pendingLog } from "../handoff/pending_log.ts";
import { gatherLogs, hasRelayHooks, removeRelayHooks } from "../handoff/upgrade.ts";
import { isDeleted } from "../marks/deletions.ts";
import { noteFinished, pendingWork } from "../marks/pending.ts";
import { updateRow } from "../marks/rows.ts";
import { keepRankingCurrent, prepareRanking } from "../recall/best.ts";
import { flushCrashedSessions, flushEndedSession } from "../shell_history/automatic.ts";
import { Store } from "../store/store.ts";
import { isSummaryDue, summarize, withSummarySlot } from "../summary/summarize.ts";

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
  using store = new Store();
  if (occasion === "keep" && key) await attempt("keep", () => keepDueSessions(store, [], key));
  else await work(store, occasion, key);
  for (const warning of store.takeWarnings()) logFailure("warning", warning);
  return 0;
}

async function work(store: Store, occasion: string, key: string): Promise<void> {
  // A start makes up for every job that was killed. If one is only slow, locks keep its work from being done twice.
  const ends = pendingWork("end").filter((pending) => occasion !== "end" || sessionKey(pending) === key);
  const ended: Session[] = [];
  await attempt("index", async () => {
    ended.push(...await store.sessions({ keys: ends.map(sessionKey), withUnlisted: true }, "everything"));
  });
  for (const session of ended) {
    await attempt("end", () => completeRow(session));
    await attempt("flush", () => flushEndedSession(store, session));
  }
  if (occasion !== "end") await attempt("flush", () => flushCrashedSessions(store, key));
  await attempt("git", () => hasRelayHooks() && removeRelayHooks());
  // Setup's pass moves the logs of every repository. Later ones look only where a session has just run.
  await attempt(
    "log",
    async () => gatherLogs(occasion === "keep" ? await store.dirs() : ended.flatMap(({ dir }) => dir ?? [])),
  );
  await attempt("erase", () => finishInterruptedDeletions(store).then(() => eraseOutdated(store)));
  // Setup's pass builds the word index, so that the first search need not.
  await attempt("words", () => occasion === "keep" ? prepareRanking(store) : keepRankingCurrent(store));
  // A first pass of keeping can take minutes, and a stalled model must not hold it up either.
  await Promise.all([
    ...ended.map((session) => attempt("summary", () => describe(store, session, occasion !== "end"))),
    attempt("keep", () => keepDueSessions(store, ended)),
  ]);
  ends.forEach(noteFinished);
  if (ends.length > 0 && store.settings.get("sync.auto") === "on") await attempt("sync", syncUnattended);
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
function describe(store: Store, session: Session, isLate: boolean): Promise<void> {
  return withSummarySlot(session, async () => {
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
  });
}
