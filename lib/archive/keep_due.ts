import { messageOf } from "../core/errors.ts";
import { logFailure } from "../core/failure_log.ts";
import type { Session } from "../core/session.ts";
import { DAY } from "../core/time.ts";
import { isDiskFull, setStarMark } from "../marks/kept/folder.ts";
import { OpenSessions } from "../store/open_sessions.ts";
import type { Store } from "../store/store.ts";
import { keepSession } from "./keep.ts";
import { KeepPolicy } from "./policy.ts";
import { prunedTest } from "./prune.ts";
import { completeSessions } from "./restore.ts";
import { splitOffEarlierCopies } from "./set_aside.ts";

/** Keeps starred sessions, then the others that are due, nearest to expiry first. */
export async function keepDueSessions(store: Store): Promise<void> {
  if (store.settings.get("keep") === "none") return;
  // A session in use would be packed again whenever another one starts or ends. It is kept when it ends itself.
  const isInUse = (session: Session): boolean =>
    Date.now() - (session.updated ?? 0) < DAY && store.part(OpenSessions).has(session);
  const sessions = await store.sessions({ withUnlisted: true }, "everything");
  // 1.0 did not mark the copies of starred sessions.
  for (const session of sessions) if (session.starred && session.kept) setStarMark(session, true);
  await keepThoseDue(store, sessions.filter((session) => session.starred || !isInUse(session)));
  await splitOffEarlierCopies(store);
}

/** Like `keepDueSessions`, but only for these sessions, and also if they are open. */
export async function keepThoseDue(store: Store, sessions: Session[]): Promise<void> {
  const policy = new KeepPolicy(store.settings);
  const wasPruned = prunedTest();
  const due = sessions.filter((session) =>
    policy.isDue(session) && (session.starred || session.kept || !wasPruned(session))
  );
  const rank = ({ starred }: Session): number => starred ? 0 : 1;

  let isChanged = false;
  for (const session of due.sort((a, b) => rank(a) - rank(b) || a.idleSince! - b.idleSince!)) {
    try {
      const outcome = await keepSession(store, session);
      if (outcome === "ahead") await completeSessions(store, [session]);
      isChanged ||= outcome !== "unchanged";
    } catch (error) {
      logFailure("keep", `cannot keep ${session.hash}: ${messageOf(error)}`);
      if (isDiskFull(error)) break;
    }
  }
  if (isChanged) await store.refresh();
}
