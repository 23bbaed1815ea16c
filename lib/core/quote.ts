import { toBytes } from "./files.ts";
import { withTilde } from "./paths.ts";
import { CONTROL } from "./text.ts";

const SHORT_ESCAPES: Record<string, string> = { "\\": "\\\\", "'": "\\'", "\n": "\\n", "\t": "\\t" };

/** One word for sh, bash and zsh, whatever it holds. */
export function quotePosix(word: string): string {
  return /^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** One word for the prompt of bash or zsh, on one line, with control characters and `!` spelled out. */
export function quoteSpelledOut(word: string): string {
  const octal = (char: string): string =>
    Array.from(toBytes(char), (byte) => `\\${byte.toString(8).padStart(3, "0")}`).join("");
  const special = new RegExp(`[\\\\'!\\n\\t]|${CONTROL.source}`, "g");
  return `$'${word.replace(special, (char) => SHORT_ESCAPES[char] ?? octal(char))}'`;
}

/** One word for fish, on one line, with control characters spelled out. */
export function quoteFish(word: string): string {
  if (/^[\w@+:,./-]+$/.test(word)) return word;
  const spelled = (char: string): string => `'\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}'`;
  return `'${word.replace(/['\\]/g, "\\$&").replace(/\p{Cc}/gu, spelled)}'`;
}

/** One word for PowerShell. It is all ASCII, since PowerShell decodes a program's output by the console's code page. */
export function quotePowerShell(word: string): string {
  if (/^[ -~]*$/.test(word)) return `'${word.replaceAll("'", "''")}'`;
  return `"${word.replace(/["$`]|[^ -~]/g, (char) => `$([char]${char.charCodeAt(0)})`)}"`;
}

/** A path as one word for sh and for fish, with `$HOME` for the home directory, so that it works on other machines. */
export function quoteWithHome(path: string, quote: (word: string) => string = quotePosix): string {
  const below = withTilde(path).match(/^~(\/.*)/s)?.[1];
  if (below === undefined) return quote(path);
  return /^[\w@%+:,./ -]+$/.test(below) ? `"$HOME${below}"` : `"$HOME"${quote(below)}`;
}
