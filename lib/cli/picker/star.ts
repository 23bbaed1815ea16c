import { followStar } from "../../archive/on_star.ts";
import { keepable } from "../../archive/present.ts";
import { logFailure } from "../../core/failure_log.ts";
import { takeWarnings } from "../../core/warnings.ts";
import { rowFor } from "../../index/session_row.ts";
import { updateRow } from "../../marks/rows.ts";
import { query } from "../../store/store.ts";
import { resolveSession } from "../resolve.ts";

/** Unlike `xs`, this leaves the note: a slip of the finger must not erase it. */
export async function toggleStar(id: string): Promise<void> {
  const session = await query({ depth: "ids", about: [id] }, (index) => keepable(index, resolveSession(index, id)));
  const row = await updateRow(id, (stored) => ({ ...stored ?? rowFor(session), starred: stored?.starred !== true }));
  takeWarnings();
  if (row) await followStar(session, row.starred === true);
  // fzf shows nothing of this process, so a copy that failed is left for `xmarks doctor` to tell.
  for (const warning of takeWarnings()) logFailure("star", warning);
}
