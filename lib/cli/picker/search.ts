import type { Session } from "../../core/session.ts";
import { fold } from "../../core/text.ts";
import type { Store } from "../../store/store.ts";
import { MOST_WORDS } from "../../store/types.ts";
import { dirsHere } from "../filters.ts";

/** What was typed into the picker. */
export interface Search {
  /** Folded words and phrases. */
  words: string[];
  /** Only this project. */
  here: boolean;
}

const HERE = ".";
/** A word, or a phrase whose closing quote may not be typed yet. */
const TERM = /"([^"]*)"?|\S+/g;

export function parseSearch(typed: string): Search {
  const terms = [...typed.matchAll(TERM)];
  const words = terms.flatMap(([term, phrase]) => term === HERE ? [] : fold(phrase ?? term) || []);
  return { words: [...new Set(words)].slice(0, MOST_WORDS), here: terms.some(([term]) => term === HERE) };
}

/** The words of a command line as they would be typed into the picker. */
export function typedForm(words: string[]): string {
  return words.map((word) => word.replace(/\s/g, " ")).map((word) => /^[^"]* [^"]*$/.test(word) ? `"${word}"` : word)
    .join(" ");
}

/** The typed text with the word for this project added or removed. */
export function toggleHere(typed: string): string {
  if (!parseSearch(typed).here) return `${HERE} ${typed}`;
  return typed.replace(TERM, (term) => term === HERE ? "" : term).trimStart();
}

/**
 * The matching sessions, best first. At a keystroke `depth` is `none`, because the picker has just looked at the disk.
 */
export async function findSessions(
  store: Store,
  { words, here }: Search,
  depth: "none" | "sessions",
  limit?: number,
  stars?: string[],
): Promise<Session[]> {
  return store.ranked({ words, dirs: here ? await dirsHere(store) : undefined, limit, stars }, depth);
}
