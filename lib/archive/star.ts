import { findAgent } from "../agents/registry.ts";
import { startBackgroundJob } from "../core/detach.ts";
import { messageOf } from "../core/errors.ts";
import type { Session } from "../core/session.ts";
import { setStarMark } from "../marks/kept/folder.ts";
import type { Store } from "../store/store.ts";
import { dropSpareCopy, keepSession } from "./keep.ts";
import { KeepPolicy } from "./policy.ts";

/** A larger session would make the user wait, so the background job takes it. */
const KEPT_AT_ONCE_BYTES = 16 * 1024 * 1024;

/** Makes the archive follow a star that was just stored or removed. A failure is a warning: the star stands. */
export async function followStar(store: Store, session: Session, starred: boolean): Promise<void> {
  const policy = new KeepPolicy(store.settings);
  try {
    setStarMark(session, starred && findAgent(session.tool)?.keeping !== undefined);
    if (!session.transcript) return;
    if (!starred && session.kept && !policy.keepsUnstarred(session)) await dropSpareCopy(store, session);
    if (!starred || policy.mode(session) === "none") return;
    if (await keepSession(store, session, KEPT_AT_ONCE_BYTES) === "too large") startBackgroundJob("keep", session);
  } catch (error) {
    store.warn(`cannot ${starred ? "keep a" : "remove the kept"} copy of ${session.hash}: ${messageOf(error)}`);
  }
}
