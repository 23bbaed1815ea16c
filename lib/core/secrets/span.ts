/** Where a secret stands in a text. */
export interface Span {
  start: number;
  end: number;
}

/** The source of a pattern for one value: a quoted string, or what runs to the next space or sign of the shell. */
export const VALUE: string = String.raw`"(?:[^"\\\n]|\\.){1,4096}"|'[^'\n]{1,4096}'|\\"[^"\\\n]{1,4096}\\"|` +
  String.raw`\\?["']?(?:[^\s"'\x60;&|<>()\\]|\\[^"'\nnrt]){1,4096}\(?`;

/** A match of `VALUE`, without the comma or brace that ends a field. `value` is also without its quotes. */
export function spanOfValue(text: string, [start, to]: [number, number]): Span & { value: string } {
  const written = text.slice(start, to).replace(/[,}]{1,3}$/, "");
  return { start, end: start + written.length, value: written.replace(/^\\?["']|\\?["']$/g, "") };
}

/** The longest end of the text that has only these characters. */
export function endOf(text: string, character: RegExp): string {
  let start = text.length;
  while (start > 0 && character.test(text[start - 1])) start--;
  return text.slice(start);
}
