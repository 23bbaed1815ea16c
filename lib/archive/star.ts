import { canBeKept } from "../agents/registry.ts";
import { messageOf } from "../core/errors.ts";
import type { Session } from "../core/session.ts";
import { setStarMark } from "../marks/kept/folder.ts";
import type { SessionRow } from "../marks/rows.ts";
import type { Store } from "../store/store.ts";
import { dropSpareCopy, keepSoon } from "./keep.ts";
import { KeepPolicy } from "./policy.ts";
import type { Transcripts } from "./present.ts";

/** Stores a change to the session's row, and has the archive follow its star. Undefined if it was deleted meanwhile. */
export async function changeStar(
  store: Store,
  session: Session,
  change: (row: SessionRow) => SessionRow,
): Promise<SessionRow | undefined> {
  // After the change, this question would have the index read all rows again.
  const transcripts = await store.exactTranscripts(session);
  const row = await store.changeRow(session, change);
  if (row) await followStar(store, session, row.starred === true, transcripts);
  return row;
}

/** Makes the archive follow a star that was just stored or removed. A failure is a warning: the star stands. */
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
