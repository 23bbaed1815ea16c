/** One word for sh, bash and zsh, whatever it holds. */
export function quotePosix(word: string): string {
  return /^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** One word for fish, on one line, with control characters spelled out. */
export function quoteFish(word: string): string {
  if (/^[\w@+:,./-]+$/.test(word)) return word;
  const spelled = (char: string): string => `'\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}'`;
  return `'${word.replace(/['\\]/g, "\\$&").replace(/\p{Cc}/gu, spelled)}'`;
}

/** One word for PowerShell, in ASCII: it decodes a program's output by the console's code page. */
export function quotePowerShell(word: string): string {
  if (/^[ -~]*$/.test(word)) return `'${word.replaceAll("'", "''")}'`;
  return `"${word.replace(/["$`]|[^ -~]/g, (char) => `$([char]${char.charCodeAt(0)})`)}"`;
}
