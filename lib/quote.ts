/** One word for sh, bash and zsh, whatever it holds. */
export function quotePosix(word: string): string {
  return /^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
