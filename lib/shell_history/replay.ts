// Agents run commands as scripts, but an interactive shell reads some text differently. Wrapping it in `eval` avoids
// that.
import { quoteSpelledOut } from "../core/quote.ts";
import { CONTROL } from "../core/text.ts";

export function hasControls(command: string): boolean {
  return CONTROL.test(command);
}

/** One printable line that runs the command in bash and zsh. */
export function asEval(command: string): string {
  // A leading dash would be an option of eval.
  return `eval ${quoteSpelledOut(command.replace(/^-/, " -"))}`;
}

/** The command with single-quoted text and escaped characters replaced by `_`. So is a `#` within double quotes. */
function unquoted(command: string): string {
  return command.replace(/\\[^]|"(?:[^"\\]|\\[^])*"|'[^']*'/g, (part) => {
    return part[0] === '"' ? part.replace(/\\[^]|#/g, "_") : "_";
  });
}

/** True when a prompt might put an earlier command in the place of a `!` or `^`. */
export function expandsHistory(command: string): boolean {
  // In a comment, a here-document or `$'…'`, a quote may not start a string, so then the whole text is checked.
  const text = /#|<<|\$'/.test(command) ? command : unquoted(command);
  return /^\^/m.test(command) || /![^ \t\n=]/.test(text);
}

export function hasComment(command: string): boolean {
  return /(?:^|[\s;&|(])#/.test(unquoted(command));
}
