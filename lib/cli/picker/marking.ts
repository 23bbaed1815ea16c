// The picker's keys that change a session's row.
import { followStar } from "../../archive/star.ts";
import { logFailure } from "../../core/failure_log.ts";
import type { Session } from "../../core/session.ts";
import { type SessionRow, withNote } from "../../marks/rows.ts";
import type { Store } from "../../store/store.ts";
import { cleanLine } from "../view/clean.ts";
import { titleWithoutNote } from "../view/session_view.ts";
import { say } from "../view/terminal.ts";

/** Unlike `xs`, unstarring here keeps the note, so that a mistyped key cannot erase it. */
export function toggleStar(store: Store, session: Session): Promise<void> {
  return mark(store, session, (row) => ({ ...row, starred: row.starred !== true }));
}

/** Lets the user edit the note. As with `xs`, a note stars the session, and one that is replaced stays in `xl -l`. */
export async function editNote(store: Store, session: Session): Promise<void> {
  say(cleanLine(`${session.hash}  ${titleWithoutNote(store, session) ?? ""}`));
  say("Enter saves the note, and an empty one removes it. Esc leaves it as it is.");
  const before = cleanLine(session.note ?? "").trim();
  const note = prompt("note>", before)?.trim();
  if (note === undefined || note === before) return;
  await mark(store, session, (row) => withNote({ ...row, starred: note !== "" || row.starred }, note || null));
}

async function mark(store: Store, session: Session, change: (row: SessionRow) => SessionRow): Promise<void> {
  const row = await store.changeRow(session, change);
  store.takeWarnings();
  if (row && (row.starred || session.starred)) await followStar(store, session, row.starred === true);
  // fzf hides this process's output, so a failure to keep a copy is logged for `xmarks doctor`.
  for (const warning of store.takeWarnings()) logFailure("star", warning);
}
