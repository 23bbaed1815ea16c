import { isAscii } from "../../core/text.ts";

export const ELLIPSIS: string = "...";

// `Intl.Segmenter` would take 8 ms to load. These patterns match one glyph, a double-width one, and a zero-width one.
const SOURCES = {
  glyph: String.raw`\p{RI}\p{RI}|\P{M}(?:[\p{M}\p{EMod}\u1160-\u11ff\u{e0020}-\u{e007f}]|\u200d\p{ExtPict})*|\p{M}+`,
  wide: String.raw`^[\p{EPres}\u1100-\u115f\u2329\u232a\u2e80-\u303e\u3041-\ua4cf\ua960-\ua97f\uac00-\ud7a3` +
    String.raw`\uf900-\ufaff\ufe10-\ufe19\ufe30-\ufe6f\uff00-\uff60\uffe0-\uffe6\u{16fe0}-\u{1b2ff}` +
    String.raw`\u{1f200}-\u{1f2ff}\u{20000}-\u{3fffd}]|\ufe0f`,
  invisible: String.raw`^[\p{M}\u200b-\u200f\u2060-\u2064\ufeff]`,
};
/** Latin letters, dashes, quotes, arrows and lines, which take one column each. */
const NARROW = String.raw`\0-\u02ff\u2010-\u2027\u2190-\u21ff\u2500-\u259f\u2713`;
/** The everyday characters of Chinese, Japanese and Korean, which take two. */
const WIDE = String.raw`\u3001\u3002\u3041-\u3096\u30a1-\u30fc\u4e00-\u9fff\uac00-\ud7a3\uff01-\uff5e`;
const [NOT_NARROW, NOT_SIMPLE, USUALLY_WIDE] = [`[^${NARROW}]`, `[^${NARROW}${WIDE}]`, `[${WIDE}]`].map((source) =>
  new RegExp(source)
);
const compiled: Partial<Record<keyof typeof SOURCES, RegExp>> = {};

/** Compiled at first use: Unicode properties take a millisecond, and most output is ASCII. */
function regex(name: keyof typeof SOURCES): RegExp {
  return compiled[name] ??= new RegExp(SOURCES[name], name === "glyph" ? "gu" : "u");
}

function glyphsOf(text: string): string[] {
  return isSimple(text) ? [...text] : text.match(regex("glyph")) ?? [];
}

function glyphWidth(glyph: string): number {
  if (glyph.length === 1 && (glyph < "\u0300" || isNarrow(glyph))) return 1;
  if (glyph.length === 1 && USUALLY_WIDE.test(glyph)) return 2;
  return regex("invisible").test(glyph) ? 0 : regex("wide").test(glyph) ? 2 : 1;
}

function isNarrow(text: string): boolean {
  return !NOT_NARROW.test(text);
}

/** True if each character is a glyph of its own whose width is known, so that no slow pattern is needed. */
function isSimple(text: string): boolean {
  return !NOT_SIMPLE.test(text);
}

/** The number of terminal columns that a line takes. */
export function displayWidth(text: string): number {
  return isNarrow(text) ? text.length : glyphsOf(text).reduce((width, glyph) => width + glyphWidth(glyph), 0);
}

/** The longest start of the text that fits. */
export function startThatFits(text: string, width: number): string {
  if (width === Infinity) return text;
  if (isNarrow(text.slice(0, width + 1))) return text.slice(0, Math.max(0, width));
  let length = 0;
  const start = text.slice(0, width + 1);
  for (const glyph of isSimple(start) ? start : text.matchAll(regex("glyph")).map(([glyph]) => glyph)) {
    if ((width -= glyphWidth(glyph)) < 0) break;
    length += glyph.length;
  }
  return text.slice(0, length);
}

/** The longest end of the text that fits. */
export function endThatFits(text: string, width: number): string {
  if (isAscii(text)) return text.slice(Math.max(0, text.length - width));
  const glyphs = glyphsOf(text);
  return glyphs.slice(glyphs.findLastIndex((glyph) => (width -= glyphWidth(glyph)) < 0) + 1).join("");
}

/** The text within `width` columns, ending in `...` if it was cut. */
export function truncate(text: string, width: number): string {
  if (startThatFits(text, width).length === text.length) return text;
  return startThatFits(text, width - ELLIPSIS.length) + ELLIPSIS.slice(0, width);
}

/** The text in exactly `width` columns. */
export function fitTo(text: string, width: number): string {
  const cut = truncate(text, width);
  return cut + " ".repeat(width - displayWidth(cut));
}

/** Wraps a message at spaces only, so that a long path stays whole. Continuation lines keep the line's indent. */
export function wrapWords(message: string, width: number): string {
  return message.split("\n").map((line) => {
    const [indent] = /^ */.exec(line)!;
    const lines = [""];
    for (const word of line.match(/ *[^ ]+| +$/g) ?? []) {
      const last = lines.pop()!;
      const fits = last === "" || displayWidth(last + word) <= width;
      lines.push(...fits ? [last + word] : [last, indent + word.trimStart()]);
    }
    return lines.join("\n");
  }).join("\n");
}

/** Lines of at most `width` columns, broken at spaces where possible. */
export function wrap(text: string, width: number): string[] {
  return text.replaceAll("\t", "    ").split("\n").flatMap((rest) => {
    const lines = [];
    for (let line; (line = startThatFits(rest, Math.max(2, width))).length < rest.length;) {
      const space = rest.lastIndexOf(" ", line.length);
      const end = space > 0 && rest.slice(0, space).trim() ? space : line.length;
      lines.push(rest.slice(0, end));
      rest = rest.slice(rest[end] === " " ? end + 1 : end);
    }
    return [...lines, rest];
  });
}
