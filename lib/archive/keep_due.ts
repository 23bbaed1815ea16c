import { messageOf } from "../core/errors.ts";
import { logFailure } from "../core/failure_log.ts";
import { type Session, sessionKey, type SessionName } from "../core/session.ts";
import { DAY } from "../core/time.ts";
import { isDiskFull, setStarMark } from "../marks/kept/folder.ts";
import type { Store } from "../store/store.ts";
import { keepSession } from "./keep.ts";
import { KeepPolicy } from "./policy.ts";
import { prunedTest } from "./prune.ts";
import { completeSession } from "./restore.ts";
import { splitOffEarlierCopies } from "./set_aside.ts";

/**
 * Keeps starred sessions, then the others that are due, nearest to expiry first. `ended` are those that just closed.
 */
export async function keepDueSessions(store: Store, ended: SessionName[], only?: string): Promise<void> {
  if (store.settings.get("keep") === "none") return;
  const policy = new KeepPolicy(store.settings);
  const wasPruned = prunedTest();
  const first = new Set(ended.map(sessionKey));
  // A session in use would be compressed again at every other one's start and end. Its own end keeps it.
  const isInUse = (session: Session): boolean =>
    !first.has(sessionKey(session)) && Date.now() - (session.updated ?? 0) < DAY && store.open.has(session);
  const sessions = await store.sessions({ withUnlisted: true, keys: only ? [only] : undefined }, "everything");
  // The copies of 1.0 have no mark yet.
  for (const session of sessions) if (session.starred && session.kept) setStarMark(session, true);
  const due = sessions.filter((session) =>
    policy.isDue(session) && (session.starred || !(isInUse(session) || (!session.kept && wasPruned(session))))
  );
  const rank = (session: Session): number => first.has(sessionKey(session)) ? 0 : session.starred ? 1 : 2;

  let isChanged = false;
  for (const session of due.sort((a, b) => rank(a) - rank(b) || a.idleSince! - b.idleSince!)) {
    try {
      const outcome = await keepSession(store, session);
      if (outcome === "ahead") await completeSession(store, session);
      isChanged ||= outcome !== "unchanged";
    } catch (error) {
      logFailure("keep", `cannot keep ${session.hash}: ${messageOf(error)}`);
      if (isDiskFull(error)) break;
    }
  }
  if (!only) await splitOffEarlierCopies(store);
  if (isChanged) await store.refresh();
}
