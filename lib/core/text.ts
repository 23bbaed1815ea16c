const NON_ASCII = /[^\0-\x7f]/;
/** ASCII, Western letters other than ß, dashes, quotes, arrows, lines, signs, and usual Chinese, Japanese and Korean. */
const EVERYDAY = String.raw`\0-\x7f\xc0-\xde\xe0-\xff\u2012-\u2016\u2018-\u2022\u2190-\u21ff\u2500-\u27bf` +
  String.raw`\u3041-\u3096\u30a1-\u30fc\u4e00-\u9fff\uac00-\ud7a3`;
const NOT_EVERYDAY = new RegExp(`[^${EVERYDAY}]`);

/** C0 and C1 controls except tab and newline, and the characters that reorder or break a line. */
// deno-lint-ignore no-control-regex
export const CONTROL: RegExp = /[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]/;

export function isAscii(text: string): boolean {
  return !NON_ASCII.test(text);
}

/** True if normalizing would not change the text, and folding would only lower its case. Both are slow. */
export function isEverydayText(text: string): boolean {
  return !NOT_EVERYDAY.test(text);
}

/** The form in which texts are compared: without differences of case or Unicode normal form. */
export function fold(text: string): string {
  if (isEverydayText(text)) return text.toLowerCase();
  // The round trip through upper case joins ß with ss. Final sigma and Turkish İ depend on context, so they are fixed.
  return text.normalize("NFKC").toLowerCase().toUpperCase().toLowerCase()
    .replaceAll("ς", "σ").replaceAll("i\u0307", "i").normalize("NFKC");
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

/** At most `length` UTF-16 units, without half a character at the end. */
export function clip(text: string, length: number): string {
  return text.length <= length ? text : text.slice(0, length).replace(/[\ud800-\udbff]$/, "");
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** A 53-bit number that stands for the text. Not for security. Kept copies store it, so it must never change. */
export function fingerprint(text: string): number {
  let low = 0x811c9dc5;
  let high = 0x2545f491;
  for (let i = 0; i < text.length; i++) {
    const unit = text.charCodeAt(i);
    low = Math.imul(low ^ unit, 0x01000193);
    high = Math.imul((high << 13 | high >>> 19) ^ unit, 0x9e3779b1);
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}
