/** Where a secret stands in a text. */
export interface Span {
  start: number;
  end: number;
}

/** The source of a pattern for one value: a quoted string, or all up to the next space or shell operator. */
export const VALUE: string = String.raw`"(?:[^"\\\n]|\\.){1,4096}"|'[^'\n]{1,4096}'|\\"[^"\\\n]{1,4096}\\"|` +
  String.raw`\\?["']?(?:[^\s"'\x60;&|<>()\\]|\\[^"'\nnrt]){1,4096}\(?`;

/** The span of a match of `VALUE`, without a comma or brace at its end. The `value` also has its quotes removed. */
export function spanOfValue(text: string, [start, to]: [number, number]): Span & { value: string } {
  const written = text.slice(start, to).replace(/[,}]{1,3}$/, "");
  return { start, end: start + written.length, value: written.replace(/^\\?["']|\\?["']$/g, "") };
}

/** The run of characters at the end of `text` that each match `character`. */
export function endOf(text: string, character: RegExp): string {
  let start = text.length;
  while (start > 0 && character.test(text[start - 1])) start--;
  return text.slice(start);
}
