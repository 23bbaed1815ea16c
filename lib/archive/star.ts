import { canBeKept } from "../agents/registry.ts";
import { messageOf } from "../core/errors.ts";
import type { Session } from "../core/session.ts";
import { setStarMark } from "../marks/kept/folder.ts";
import type { SessionRow } from "../marks/rows.ts";
import type { Store } from "../store/store.ts";
import { dropSpareCopy, keepSoon } from "./keep.ts";
import { KeepPolicy } from "./policy.ts";
import type { Transcripts } from "./present.ts";

/**
 * Stores a change to the session's row, then keeps or drops its copy to match the star. Undefined if the session was
 * deleted meanwhile.
 */
export async function changeStar(
  store: Store,
  session: Session,
  change: (row: SessionRow) => SessionRow,
): Promise<SessionRow | undefined> {
  // This is asked first, because after the change the index would have to read all rows again.
  const transcripts = await store.exactTranscripts(session);
  const row = await store.changeRow(session, change);
  if (row) await followStar(store, session, row.starred === true, transcripts);
  return row;
}

/**
 * Keeps or drops the session's copy after its star has changed. A failure gives a warning, and the star stays as it is.
 */
export async function followStar(
  store: Store,
  session: Session,
  starred: boolean,
  transcripts?: Transcripts,
): Promise<void> {
  const policy = new KeepPolicy(store.settings);
  try {
    setStarMark(session, starred && canBeKept(session.tool));
    if (!session.transcript) return;
    if (!starred && session.kept && !policy.keepsUnstarred(session)) await dropSpareCopy(store, session, transcripts);
    if (!starred || policy.mode(session) === "none") return;
    await keepSoon(store, session, transcripts);
  } catch (error) {
    store.warn(`cannot ${starred ? "keep a" : "remove the kept"} copy of ${session.hash}: ${messageOf(error)}`);
  }
}
