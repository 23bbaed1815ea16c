import { writeAll } from "../../core/files.ts";
import { type Session, sessionKey } from "../../core/session.ts";
import type { Store } from "../../store/store.ts";
import { sessionColumns } from "../view/session_view.ts";
import { footer, renderTable } from "../view/table.ts";
import { forTerminal, readLine, tell, terminalSize } from "../view/terminal.ts";
import { findSessions, parseSearch } from "./search.ts";

/** The most sessions that a list without fzf shows. */
export const LISTED: number = 20;
/** The header, the footer, the question and the line above them. */
const OTHER_ROWS = 4;

/** Asks for a number on stderr, and searches again for any other answer. Undefined if the user gives none. */
export async function pickByNumber(store: Store, found: Session[]): Promise<string | undefined> {
  let shown = showList(store, found);
  for (;;) {
    writeAll(Deno.stderr, "Number to resume, words to search, or Enter to leave: ");
    const answer = readLine().trim();
    if (answer === "") return undefined;
    if (/^\d{1,2}$/.test(answer)) {
      const chosen = shown[Number(answer) - 1];
      if (chosen) return sessionKey(chosen);
      tell(`The list ends at ${shown.length}.`);
      continue;
    }
    store.outdate();
    const matching = await findSessions(store, parseSearch(answer), "sessions", LISTED + 1);
    if (matching.length > 0) shown = showList(store, matching);
    else tell("No session matches.");
  }
}

function showList(store: Store, found: Session[]): Session[] {
  return forTerminal(() => {
    const shown = found.slice(0, Math.max(1, Math.min(LISTED, terminalSize().rows - OTHER_ROWS)));
    const number = { header: "#", cell: (row: Session): string => String(shown.indexOf(row) + 1), alignRight: true };
    writeAll(Deno.stderr, renderTable([number, ...sessionColumns(store, shown)], shown) + listFooter(shown, found));
    return shown;
  });
}

export function listFooter(shown: Session[], found: Session[]): string {
  return footer([shown.length < found.length && `showing the best ${shown.length}; words narrow the list`]);
}
