import { type Session, sessionKey } from "../../core/session.ts";
import { clip } from "../../core/text.ts";
import { formatLocal } from "../../core/time.ts";
import type { Store } from "../../store/store.ts";
import { formatAge } from "../view/age.ts";
import { cleanLine } from "../view/clean.ts";
import { highlight } from "../view/highlight.ts";
import { dirColumn } from "../view/session_view.ts";
import { cyan, dim, forTerminal, green, yellow } from "../view/terminal.ts";
import { fitTo } from "../view/width.ts";
import { findSessions, type Search } from "./search.ts";

/** More than a screen holds, and as many as a search shows. */
export const FIRST_ROWS: number = 100;

const AGE_WIDTH = 7;
const AGENT_WIDTH = 8;
const DIR_WIDTH = 14;
/** No list is wider, and fzf takes time for every character. */
const TITLE_LENGTH = 160;

/** A session's key as fzf passes it around: one plain word. */
function rowKey(session: Session): string {
  return encodeURIComponent(sessionKey(session).toWellFormed());
}

export function keyOfRow(word: string): string {
  return decodeURIComponent(word);
}

/** An age within seven columns: a date of an earlier year becomes `2026-07`. */
function shortAge({ updated }: Session, now: number): string {
  const age = formatAge(updated, now);
  return age.length > AGE_WIDTH ? formatLocal(updated!).slice(0, AGE_WIDTH) : age;
}

/** The widths are fixed, so that nothing jumps while the user types. The title is last, for fzf to cut. */
function rows(store: Store, sessions: Session[], words: string[]): string {
  return forTerminal(() => {
    const now = Date.now();
    const dirs = dirColumn(({ dir }: Session) => dir);
    return sessions.map((session) => {
      const { hash, starred, headless, tool, title = "-" } = session;
      const summary = highlight(cleanLine(clip(title, TITLE_LENGTH)), words);
      const cells = [
        yellow(cleanLine(hash)) + (starred ? cyan("*") : " "),
        store.open.has(session) ? green("open".padEnd(AGE_WIDTH)) : shortAge(session, now).padEnd(AGE_WIDTH),
        fitTo(cleanLine(tool), AGENT_WIDTH),
        highlight(fitTo(cleanLine(dirs.cell(session, DIR_WIDTH)), DIR_WIDTH), words),
        headless ? dim(summary) : summary,
      ];
      return `${rowKey(session)}\t${cells.join(" ")}\n`;
    }).join("");
  });
}

function header(count: number, { words, here }: Search): string {
  if (count === 0) return `no session matches${here ? " in this project" : ""}`;
  const remarks = [here && "this project", words.length > 0 && count === FIRST_ROWS && `best ${count}`].filter(Boolean);
  const names = ["HASH   ", "AGE".padEnd(AGE_WIDTH), "AGENT".padEnd(AGENT_WIDTH), "DIR".padEnd(DIR_WIDTH), "SUMMARY"];
  return names.join(" ") + (remarks.length > 0 ? ` (${remarks.join(", ")})` : "");
}

/**
 * What fzf reads: a header, then each session's key and a tab before its row. `first` are the `FIRST_ROWS` best
 * sessions. Without words all the others follow, once fzf has those to draw.
 */
export async function* pickerText(
  store: Store,
  first: Session[],
  search: Search,
  stars: string[],
): AsyncGenerator<string> {
  yield `\t${header(first.length, search)}\n${rows(store, first, search.words)}`;
  if (search.words.length > 0 || first.length < FIRST_ROWS) return;
  const shown = new Set(first.map(sessionKey));
  const all = await findSessions(store, search, "none", undefined, stars);
  yield rows(store, all.filter((session) => !shown.has(sessionKey(session))), []);
}
