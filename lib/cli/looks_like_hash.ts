/** Hex with a digit, four characters or more: likelier a mistyped hash than a word. */
export function looksLikeHash(word: string): boolean {
  return /^[0-9a-f]{4}[0-9a-f-]*$/i.test(word) && /\d/.test(word);
}
