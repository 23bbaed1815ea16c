import { writeAll } from "../../core/files.ts";
import { type Session, sessionKey } from "../../core/session.ts";
import type { Store } from "../../store/store.ts";
import { correctionRemark } from "../view/match_view.ts";
import { sessionColumns } from "../view/session_view.ts";
import { footer, renderTable } from "../view/table.ts";
import { forTerminal, readLine, tell, terminalSize } from "../view/terminal.ts";
import type { Scope } from "./scope.ts";
import { findSessions, type Found, parseSearch } from "./search.ts";

/** The most sessions that a list without fzf shows. */
export const LISTED: number = 20;
/** The header, the footer, the question and the line above them. */
const OTHER_ROWS = 4;

/**
 * The picker without fzf. It asks for a number, and takes any other answer as a new search, with `signs` in front.
 * Returns a session's key, or undefined if the answer is empty.
 */
export async function pickByNumber(
  store: Store,
  scope: Scope,
  signs: string,
  found: Found,
): Promise<string | undefined> {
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
    const matching = await findListed(store, scope, signs + answer);
    if (matching.sessions.length > 0) shown = showList(store, matching);
    else tell("No session matches.");
  }
}

/** Finds one more session than a list shows, so that the list can say when there are more. */
export function findListed(store: Store, scope: Scope, typed: string): Promise<Found> {
  return findSessions(store, scope, parseSearch(typed), LISTED + 1, 1);
}

function showList(store: Store, found: Found): Session[] {
  return forTerminal(() => {
    const shown = found.sessions.slice(0, Math.max(1, Math.min(LISTED, terminalSize().rows - OTHER_ROWS)));
    const number = { header: "#", cell: (row: Session): string => String(shown.indexOf(row) + 1), alignRight: true };
    writeAll(Deno.stderr, renderTable([number, ...sessionColumns(store, shown)], shown) + listFooter(shown, found));
    return shown;
  });
}

export function listFooter(shown: Session[], found: Found): string {
  return footer([
    correctionRemark({ ...found, matches: [] }),
    shown.length < found.sessions.length && `showing the best ${shown.length}; words narrow the list`,
  ]);
}
