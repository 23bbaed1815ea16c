/** A piece of JavaScript. `end` is, for an opening bracket, the index of the token that closes it. */
export interface Token {
  text: string;
  end?: number;
}

const WORD_OR_SIGN = /\s+|\/\/.*|\/\*[^]*?(?:\*\/|$)|([\w$]+|=>|\.\.\.|[^])/y;
const REGULAR_EXPRESSION = /\/(?![/*])(?:[^\\/[\n]|\\.|\[(?:[^\\\]\n]|\\.){0,200}\]){1,1000}\//y;
const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t", b: "\b", f: "\f", v: "\v", 0: "\0", "\n": "" };

/** Cuts a script into words, signs and whole strings, without its comments. */
export function tokensOf(script: string): Token[] {
  const tokens: Token[] = [];
  const open: Token[] = [];
  for (let at = 0; at < script.length;) {
    const isValueExpected = script[at] === "/" && /^[(,=:!&|?]$/.test(tokens.at(-1)?.text ?? "(");
    REGULAR_EXPRESSION.lastIndex = WORD_OR_SIGN.lastIndex = at;
    const literal = isQuote(script[at])
      ? script.slice(at, endOfString(script, at))
      : isValueExpected && REGULAR_EXPRESSION.exec(script)?.[0];
    const [whole, text] = literal ? [literal, literal] : WORD_OR_SIGN.exec(script)!;
    at += whole.length;
    if (!text) continue;
    const token: Token = { text };
    if (/^[([{]$/.test(text)) open.push(token);
    else if (/^[)\]}]$/.test(text) && open.length > 0) open.pop()!.end = tokens.length;
    tokens.push(token);
  }
  return tokens;
}

export function isQuote(char: string): boolean {
  return char === '"' || char === "'" || char === "`";
}

/** A template may hold other templates between `${` and `}`. */
function endOfString(script: string, start: number): number {
  const closers = [script[start]];
  let at = start + 1;
  for (; at < script.length && closers.length > 0; at++) {
    const [char, closer] = [script[at], closers.at(-1)];
    if (char === "\\") at++;
    else if (char === closer) closers.pop();
    else if (closer === "`" && char === "$" && script[at + 1] === "{") {
      closers.push("}");
      at++;
    } else if (closer === "}" && (char === "{" || isQuote(char))) closers.push(char === "{" ? "}" : char);
  }
  return at;
}

/** The value of a string token. `fill` gives the value of each `${…}`, which stays as written if that is undefined. */
export function stringOf(token: string, isRaw: boolean, fill: (code: string) => string | undefined): string {
  const pieces = /\\(?:u\{([\da-f]{1,5})\}|u([\da-f]{4})|x([\da-f]{2})|([^]))|\$\{([^{}]{1,200})\}/gi;
  return token.slice(1, -1).replace(pieces, (whole, point, unit, byte, char, code) => {
    if (code) return (token[0] === "`" ? fill(code) : undefined) ?? whole;
    if (isRaw) return whole;
    return char ? ESCAPES[char] ?? char : String.fromCodePoint(parseInt(point ?? unit ?? byte, 16));
  });
}
