import type { Store } from "../store/store.ts";
import { HASH_LENGTH } from "../store/types.ts";
import { deletedSessionsNamed, looksLikeHash } from "./resolve.ts";

/** Fewer characters may start an id by chance, as the word `e2e` does. */
const TELLING_LENGTH = 4;

/**
 * For commands that take either a session or words to search for. A mistyped or deleted hash must give an error, not
 * some session that mentions it, but a code such as `E0502` has capitals or is shorter.
 */
export async function namesSession(store: Store, word: string): Promise<boolean> {
  if (looksLikeHash(word) && word.length >= HASH_LENGTH && word === word.toLowerCase()) return true;
  const named = await store.sessionsNamed(word);
  if (word.length >= TELLING_LENGTH) {
    return named.length > 0 || (await store.sessionsNamed(word, { removed: true })).length > 0 ||
      deletedSessionsNamed(word).length > 0;
  }
  if (named.some(({ id, bookmarks }) => id === word || bookmarks?.includes(word))) return true;
  return named.length === 1 &&
    !(await store.sessions()).some(({ title }) => title?.toLowerCase().split(/\W+/).includes(word));
}
