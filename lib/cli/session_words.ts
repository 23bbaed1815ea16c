import type { Store } from "../store/store.ts";
import { HASH_LENGTH } from "../store/types.ts";
import { deletedSessionsNamed, looksLikeHash } from "./resolve.ts";

/** A shorter word may match the start of an id by chance, as `e2e` does. */
const TELLING_LENGTH = 4;

/**
 * Whether a word names a session or is to be searched for. A mistyped or deleted hash counts as a name, so that it
 * gives an error and not some session that mentions it. A code such as `E0502` does not: it has capitals or is shorter.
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
