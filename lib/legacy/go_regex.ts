import { messageOf, UserError } from "../core/errors.ts";

const POSIX_CLASSES: Record<string, string> = {
  alnum: "0-9A-Za-z",
  alpha: "A-Za-z",
  ascii: "\\x00-\\x7f",
  blank: " \\t",
  cntrl: "\\x00-\\x1f\\x7f",
  digit: "0-9",
  graph: "!-~",
  lower: "a-z",
  print: " -~",
  punct: "!-/:-@\\[-`{-~",
  space: "\\s",
  upper: "A-Z",
  word: "\\w",
  xdigit: "0-9A-Fa-f",
};

/** Escapes punctuation as `\xNN`, because Unicode mode rejects needless escapes such as `\-`. */
function literal(text: string): string {
  return text.replace(/[ -/:-@[-`{-~]/g, (char) => `\\x${char.charCodeAt(0).toString(16)}`);
}

function translate(token: string): string {
  if (token.startsWith("\\Q")) return literal(token.slice(2).replace(/\\E$/, ""));
  if (token.startsWith("[:")) return POSIX_CLASSES[token.slice(2, -2)] ?? token;
  if (/^\\[pP]\w/.test(token)) return `${token.slice(0, 2)}{${token[2]}}`;
  if (/^\\[pP]\{\w{3}/.test(token)) return token.replace("{", "{Script=");
  if (token.startsWith("\\x{")) return token.replace("x", "u");
  if (/^\\\W/.test(token)) return literal(token[1]);
  return { "\\A": "(?<![^])", "\\z": "(?![^])", "(?P<": "(?<" }[token] ?? token;
}

/** Compiles `history.filter`. Go's syntax is accepted too, since agent-history's filters were written in it. */
export function filterRegex(source: string): RegExp {
  const [, flags = "", body] = /^(?:\(\?([ims]+)\))?([^]*)$/.exec(source)!;
  const translated = body.replace(/\\Q[^]*?(?:\\E|$)|\\[pPx]\{\w+\}|\\[pP]\w|\\[^]|\[:\w+:\]|\(\?P</g, translate);
  try {
    // Outside Unicode mode a lone brace is text, as in Go.
    return new RegExp(translated, flags + (/\\[pPu]\{|[\ud800-\udfff]/.test(translated) ? "u" : ""));
  } catch (error) {
    const reason = messageOf(error).replace(/^.*: /s, "");
    throw new UserError(`history.filter "${source}" is not a regular expression: ${reason}`);
  }
}
