import { followStar } from "../../archive/star.ts";
import { logFailure } from "../../core/failure_log.ts";
import type { Store } from "../../store/store.ts";
import { resolveSession } from "../resolve.ts";

/** Unlike `xs`, this leaves the note: a slip of the finger must not erase it. */
export async function toggleStar(store: Store, key: string): Promise<void> {
  const session = await resolveSession(store, key);
  const row = await store.changeRow(session, (stored) => ({ ...stored, starred: stored.starred !== true }));
  store.takeWarnings();
  if (row) await followStar(store, session, row.starred === true);
  // fzf shows nothing of this process, so a copy that failed is left for `xmarks doctor` to tell.
  for (const warning of store.takeWarnings()) logFailure("star", warning);
}
