import { type Session, sessionKey } from "../../core/session.ts";
import { oneLine } from "../../core/text.ts";
import { bestSessions } from "../../recall/best.ts";
import type { Store } from "../../store/store.ts";
import type { Filter, Ranked, RankQuery } from "../../store/types.ts";
import { dirsHere } from "../filters/here.ts";
import type { Scope } from "./scope.ts";

/** Typed as words of their own, these narrow the list. A key toggles each, so the search line shows which are on. */
export const SIGNS = { here: ".", starred: "*" } as const;

/** What was typed into the picker. */
export interface Search {
  /** The words and quoted phrases, without the signs. */
  text: string;
  here: boolean;
  starred: boolean;
}

export interface Found extends Omit<Ranked, "matches"> {
  sessions: Session[];
}

/** A word, or a phrase whose closing quote may not be typed yet. */
const TERM = /"[^"]*"?|\S+/g;

export function parseSearch(typed: string): Search {
  const terms: string[] = typed.match(TERM) ?? [];
  const text = oneLine(terms.filter((term) => term !== SIGNS.here && term !== SIGNS.starred).join(" "));
  return { text, here: terms.includes(SIGNS.here), starred: terms.includes(SIGNS.starred) };
}

/** The words of a command line as they would be typed into the picker. */
export function typedForm(words: string[]): string {
  return words.map((word) => word.replace(/\s/g, " ")).map((word) => /^[^"]* [^"]*$/.test(word) ? `"${word}"` : word)
    .join(" ");
}

/** The typed text with a sign added or removed. */
export function toggleSign(typed: string, name: keyof typeof SIGNS): string {
  if (!parseSearch(typed)[name]) return `${SIGNS[name]} ${typed}`;
  return typed.replace(TERM, (term) => term === SIGNS[name] ? "" : term).replace(/^\s*([.*] )?\s*/, "$1");
}

/**
 * The best matches of the text, or without one, the sessions that wait and then the latest.
 * Only a search with `passages` tells which words it corrected, and that takes longer.
 */
export async function findSessions(
  store: Store,
  scope: Scope,
  search: Search,
  limit?: number,
  passages: number = 0,
): Promise<Found> {
  const { text, here, starred } = search;
  const filter = { ...scope.filter, dirs: here ? await dirsHere(store) : undefined, starred };
  if (!text) return { sessions: await latestSessions(store, scope, filter, limit), words: [], corrections: [] };
  const { matches, words, corrections } = await rankTyped(store, {
    ...filter,
    text,
    limit: limit ?? Infinity,
    passages,
  });
  return { sessions: matches.map(({ session }) => session), words, corrections };
}

/**
 * Ranked search for the picker, which has already checked for changed files. Logs without a session are left out, since
 * they cannot be resumed.
 */
export function rankTyped(store: Store, query: RankQuery): Promise<Ranked> {
  return bestSessions(store, { ...query, isTyping: true, depth: "none", standInPasses: () => false });
}

async function latestSessions(store: Store, scope: Scope, filter: Filter, limit?: number): Promise<Session[]> {
  const placeOf = (session: Session): number => scope.waiting.indexOf(sessionKey(session));
  const keys = scope.waiting.filter((key) => filter.keys?.includes(key) ?? true);
  const waiting = keys.length > 0 ? await store.sessions({ ...filter, keys }, "none") : [];
  const groups = [
    waiting.sort((a, b) => placeOf(a) - placeOf(b)),
    (await store.sessions({ ...filter, hideHeadless: !scope.mixesScripted, limit }, "none")).reverse(),
  ];
  // Scripted runs come last, so they matter only if the others leave room.
  if (groups[1].length !== limit) groups.push((await store.sessions({ ...filter, limit }, "none")).reverse());
  return [...new Map(groups.flat().map((session) => [sessionKey(session), session])).values()].slice(0, limit);
}
