import { type Session, sessionKey } from "../../core/session.ts";
import { clip } from "../../core/text.ts";
import type { Store } from "../../store/store.ts";
import { formatShortAge } from "../view/age.ts";
import { cleanLine } from "../view/clean.ts";
import { highlight } from "../view/highlight.ts";
import { dirLabels, shortNames } from "../view/names.ts";
import { paintState, stateWord, tagList, titleWithoutNote } from "../view/session_view.ts";
import { cyan, dim, yellow } from "../view/terminal.ts";
import { fitTo } from "../view/width.ts";
import { forFzf, listWidth } from "./look.ts";
import type { Scope } from "./scope.ts";
import { findSessions, type Found, type Search } from "./search.ts";

/** More than a screen holds, and as many as a search shows. */
const FIRST_ROWS = 100;

/** No list is wider, and fzf takes time for every character. */
const TITLE_LENGTH = 160;
const ROOM_FOR_BRANCH = 105;

/** The widths of the columns before the title. They are fixed, so that nothing jumps while the user types. */
function widthsIn({ agents, dirWidth, columns }: Scope): Record<"HASH" | "AGE" | "AGENT" | "DIR" | "BRANCH", number> {
  const room = listWidth(columns);
  return {
    HASH: 7,
    AGE: 7,
    AGENT: agents.length === 1 ? 0 : Math.min(8, Math.max(6, ...agents.map((name) => name.length))),
    DIR: Math.min(dirWidth, 28, Math.round(room / 4.5)),
    BRANCH: room >= ROOM_FOR_BRANCH ? 18 : 0,
  };
}

/** A session's key as fzf passes it around: one plain word. */
function rowKey(session: Session): string {
  return encodeURIComponent(sessionKey(session).toWellFormed());
}

export function keyOfRow(word: string): string {
  return decodeURIComponent(word);
}

/** The sessions' rows. The title comes last, so that fzf cuts it to fit. */
function rows(store: Store, scope: Scope, sessions: Session[], words: string[]): string {
  return forFzf(() => {
    const [now, widths] = [Date.now(), widthsIn(scope)];
    const dirs = dirLabels(sessions.map(({ dir }) => dir || "-"), widths.DIR);
    const branches = widths.BRANCH ? shortNames(sessions.map(({ branch }) => branch ?? "-"), widths.BRANCH) : undefined;
    return sessions.map((session, nth) => {
      const { hash, starred, tool, updated } = session;
      const cells = [
        yellow(cleanLine(hash)) + (starred ? cyan("*") : hash.length < widths.HASH ? " " : ""),
        paintState((stateWord(store, session) ?? formatShortAge(updated, now)).padEnd(widths.AGE)),
        widths.AGENT && fitTo(cleanLine(tool), widths.AGENT),
        highlight(fitTo(dirs[nth], widths.DIR), words),
        branches && highlight(fitTo(branches[nth], widths.BRANCH), words),
        summary(store, session, words),
      ];
      return `${rowKey(session)}\t${cells.filter(Boolean).join(" ")}\n`;
    }).join("");
  });
}

function summary(store: Store, session: Session, words: string[]): string {
  const { title = "-", note, headless } = session;
  const shown = (text: string, isFaint?: boolean): string => {
    const line = cleanLine(clip(text, TITLE_LENGTH));
    const marked = highlight(line, words);
    return isFaint && marked === line ? dim(line) : marked;
  };
  const hidden = note && titleWithoutNote(store, session);
  const parts = [
    shown(title, headless),
    session.tags && cyan(shown(tagList(session))),
    hidden && shown(`(${hidden})`, true),
  ];
  return parts.filter(Boolean).join(" ");
}

function narrowings({ flags }: Scope, { here, starred }: Search): string[] {
  return [here ? "this project" : "", starred ? "only stars" : "", cleanLine(flags)].filter(Boolean);
}

function inBrackets(remarks: string[]): string {
  return remarks.length > 0 ? ` (${remarks.join(", ")})` : "";
}

export function noMatch(scope: Scope, search: Search, words: string = ""): string {
  return `no session matches${words && ` "${words}"`}${inBrackets(narrowings(scope, search))}`;
}

function header(scope: Scope, search: Search, found: Found): string {
  const count = found.sessions.length;
  if (count === 0) return noMatch(scope, search);
  const names = Object.entries(widthsIn(scope)).flatMap(([name, width]) => width ? name.padEnd(width) : []);
  const cap = search.text && count === FIRST_ROWS ? [`best ${count}`] : [];
  return `${names.join(" ")} SUMMARY${inBrackets([...narrowings(scope, search), ...cap])}`;
}

/**
 * What fzf reads: a header, then a line for each session with its key, a tab and its row. The `FIRST_ROWS` best come
 * first so that fzf can draw them at once. If nothing was typed, all the others follow.
 */
export async function* pickerText(store: Store, scope: Scope, search: Search): AsyncGenerator<string> {
  const first = await findSessions(store, scope, search, FIRST_ROWS);
  yield `\t${header(scope, search, first)}\n${rows(store, scope, first.sessions, first.words)}`;
  if (search.text || first.sessions.length < FIRST_ROWS) return;
  const shown = new Set(first.sessions.map(sessionKey));
  const { sessions } = await findSessions(store, scope, search);
  yield rows(store, scope, sessions.filter((session) => !shown.has(sessionKey(session))), []);
}
