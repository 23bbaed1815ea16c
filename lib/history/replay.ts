// Agents run commands as scripts. A prompt reads some text differently, and `eval` puts that right.

// deno-lint-ignore no-control-regex
const CONTROL = /[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]/;
const ESCAPED = new RegExp(`[\\\\'!\\n]|${CONTROL.source}`, "g");
const SHORT_ESCAPES: Record<string, string> = { "\\": "\\\\", "'": "\\'", "\n": "\\n" };

export function hasControls(command: string): boolean {
  return CONTROL.test(command);
}

/** One printable line that runs the command in bash and zsh. */
export function asEval(command: string): string {
  const octal = (char: string): string =>
    Array.from(new TextEncoder().encode(char), (byte) => `\\${byte.toString(8).padStart(3, "0")}`).join("");
  // A leading dash would be an option of eval.
  return `eval $'${command.replace(/^-/, " -").replace(ESCAPED, (char) => SHORT_ESCAPES[char] ?? octal(char))}'`;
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
