import { eraseSupersededCopies } from "../archive/prune.ts";
import { statOf } from "../core/files.ts";
import { workingDirIfAny } from "../core/paths.ts";
import { isRunning } from "../core/processes.ts";
import { GRACE_DAYS, type Session, type SessionName } from "../core/session.ts";
import { DAY } from "../core/time.ts";
import { eraseFromLogs } from "../handoff/erase.ts";
import { Deletions } from "../marks/deletions.ts";
import { copyFile } from "../marks/kept/folder.ts";
import { removeAbandonedWork } from "../marks/kept/writers.ts";
import { noteFinished, notePending, type Pending, pendingWork } from "../marks/pending.ts";
import { readRow } from "../marks/rows.ts";
import type { Store } from "../store/store.ts";
import { Upkeep } from "../store/upkeep.ts";

/** Does all that `xd` does. It is noted first, so that a later command finishes it if this one is interrupted. */
export async function deleteSession(
  store: Store,
  { tool, id, dir, recordedDir }: SessionName & Partial<Session>,
): Promise<void> {
  const dirs = [dir, recordedDir, workingDirIfAny()].filter((each) => each !== undefined);
  const pending: Pending = { work: "erase", tool, id, dirs, pid: Deno.pid, since: Date.now() };
  notePending(pending);
  await finish(store, pending);
}

export async function finishInterruptedDeletions(store: Store): Promise<void> {
  for (const pending of pendingWork("erase")) if (!isRunning(pending.pid ?? 0)) await finish(store, pending);
}

async function finish(store: Store, pending: Pending): Promise<void> {
  await store.markDeleted(pending);
  await erase(store, pending, pending.dirs ?? []);
  noteFinished(pending);
}

/** The logs go first, because what the Store erases is what tells that there is something to erase. */
async function erase(store: Store, session: SessionName, dirs: string[]): Promise<void> {
  // Logs name a session by its id alone, so they stay for as long as another agent's session has that id.
  const isShared = (await store.sessionsWithIds([session.id])).some(({ tool }) => tool !== session.tool);
  if (!isShared) await eraseFromLogs(session.id, [...dirs, ...await store.dirs()]);
  await store.part(Upkeep).erase(session);
}

/**
 * Erases the sessions and copies whose days of grace are over, the indexes that no host uses any more, and what a
 * killed writer or an interrupted `xd` of 1.0 left behind.
 */
export async function eraseOutdated(store: Store): Promise<void> {
  store.part(Upkeep).removeUnusedIndexes();
  eraseSupersededCopies();
  await removeAbandonedWork();
  for (const session of await store.sessions({ removed: true, withUnlisted: true })) {
    const isOver = Date.now() - session.removedAt! >= GRACE_DAYS * DAY;
    // One that was deleted on another machine may still have its transcript, and is rescued by going on.
    const hasGoneOn = session.transcript && session.updated! > session.removedAt!;
    if (hasGoneOn) await store.changeRow(session, (row) => ({ ...row, deleted_at: undefined }));
    else if (!isOver) continue;
    else if (readRow(session)?.deleted_at) await deleteSession(store, session);
    else await erase(store, session, session.dir ? [session.dir] : []);
  }
  for (const session of new Deletions().names()) if (statOf(copyFile(session))) await erase(store, session, []);
}
