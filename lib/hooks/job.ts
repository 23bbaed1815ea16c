import { CallNotMade } from "../agents/agent.ts";
import { keepDueSessions } from "../archive/keep_due.ts";
import { OCCASIONS } from "../core/detach.ts";
import { attempt, logFailure, NO_SUMMARY } from "../core/failure_log.ts";
import { writeAll } from "../core/files.ts";
import type { JsonObject } from "../core/json.ts";
import { usesModelSummaries } from "../core/settings.ts";
import { VERSION } from "../core/version.ts";
import { pendingLog } from "../handoff/pending_log.ts";
import { gatherLogs, hasRelayHooks, removeRelayHooks } from "../handoff/upgrade.ts";
import { getSession, type Session } from "../index/query/sessions.ts";
import { isDeleted } from "../marks/deletions.ts";
import { updateRow } from "../marks/rows.ts";
import { flushCrashedSessions, flushEndedSession } from "../shell_history/automatic.ts";
import { query } from "../store/store.ts";
import { canSummarize, hasCurrentSummary, summarize, withSummarySlot } from "../summary/summarize.ts";

/** All that is too slow for a hook. Returns the exit code. */
export async function runBackgroundJob([occasion, id = ""]: string[]): Promise<number> {
  if (occasion === "--version") {
    writeAll(Deno.stdout, `xmarks ${VERSION}\n`);
    return 0;
  }
  if (!OCCASIONS.some((known) => known === occasion)) {
    const usage = "Usage: xmarks-summarize start|end|keep [SESSION_ID]\n\nHooks run this; see xmarks summarize.\n";
    writeAll(occasion === "--help" ? Deno.stdout : Deno.stderr, usage);
    return occasion === "--help" ? 0 : 2;
  }
  if (occasion === "start" || (occasion === "keep" && !id)) await attempt("flush", () => flushCrashedSessions(id));
  await attempt("git", () => hasRelayHooks() && removeRelayHooks());
  let ended: Session | undefined;
  await attempt("index", async () => {
    if (occasion === "end") ended = await query({ depth: "everything" }, (index) => getSession(index, id));
  });
  if (ended) {
    await attempt("log", () => gatherLogs([ended!.dir ?? "/"]));
    await attempt("end", () => completeRow(ended!));
    await attempt("flush", () => flushEndedSession(ended!));
  }
  // A first pass of keeping can take minutes, and a stalled model must not hold it up either.
  await Promise.all([
    ended && attempt("summary", () => describe(ended!)),
    attempt("keep", () => keepDueSessions(occasion === "keep" ? id : "")),
  ]);
  return 0;
}

/** The hook leaves a very large transcript uncounted. */
async function completeRow({ id, prompts, firstPrompt }: Session): Promise<void> {
  await updateRow(id, (row) => {
    const isComplete = !row || !prompts || (row.prompts === prompts && row.summary);
    return isComplete ? undefined : { ...row, prompts, summary: row.summary || firstPrompt };
  });
}

/** Writes the summary and, where one is due, the handoff log, from at most one model call. */
function describe(session: Session): Promise<void> {
  return withSummarySlot(session, async () => {
    if (!session.prompts || !session.transcript || isDeleted(session.id)) return;
    let log: ReturnType<typeof pendingLog>;
    let answer: JsonObject | undefined;
    await attempt("log", async () => log = await query({ depth: "ids" }, (index) => pendingLog(index, session)));
    if (usesModelSummaries() && canSummarize(session) && !session.headless && !hasCurrentSummary(session)) {
      await attempt("summary", async () => {
        try {
          answer = await summarize(session, log);
        } catch (error) {
          if (!(error instanceof CallNotMade)) throw error;
          logFailure(NO_SUMMARY, error);
        }
      });
    }
    if (!isDeleted(session.id)) await attempt("log", () => log?.write(answer));
  });
}
