// Agents run commands as scripts. A prompt reads some text differently, and `eval` puts that right.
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

/** What stands outside single quotes, with escaped characters and quoted text as `_`. */
function unquoted(command: string): string {
  return command.replace(/\\[^]|"(?:[^"\\]|\\[^])*"|'[^']*'/g, (part) => {
    return part[0] === '"' ? part.replace(/\\[^]|#/g, "_") : "_";
  });
}

/** True when a prompt might put an earlier command in the place of a `!` or `^`. */
export function expandsHistory(command: string): boolean {
  // A quote in a comment, a here-document or `$'…'` is not what it seems.
  const text = /#|<<|\$'/.test(command) ? command : unquoted(command);
  return /^\^/m.test(command) || /![^ \t\n=]/.test(text);
}

export function hasComment(command: string): boolean {
  return /(?:^|[\s;&|(])#/.test(unquoted(command));
}
