import { canBeKept } from "../agents/registry.ts";
import { messageOf } from "../core/errors.ts";
import type { Session } from "../core/session.ts";
import { setStarMark } from "../marks/kept/folder.ts";
import type { Store } from "../store/store.ts";
import { dropSpareCopy, keepSoon } from "./keep.ts";
import { KeepPolicy } from "./policy.ts";

/** Makes the archive follow a star that was just stored or removed. A failure is a warning: the star stands. */
export async function followStar(store: Store, session: Session, starred: boolean): Promise<void> {
  const policy = new KeepPolicy(store.settings);
  try {
    setStarMark(session, starred && canBeKept(session.tool));
    if (!session.transcript) return;
    if (!starred && session.kept && !policy.keepsUnstarred(session)) await dropSpareCopy(store, session);
    if (!starred || policy.mode(session) === "none") return;
    await keepSoon(store, session);
  } catch (error) {
    store.warn(`cannot ${starred ? "keep a" : "remove the kept"} copy of ${session.hash}: ${messageOf(error)}`);
  }
}
