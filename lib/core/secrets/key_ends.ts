import type { Span } from "./span.ts";

const END_LINE = /-----END [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----/g;
/** More than the longest key. */
const KEY_LENGTH = 16_000;
/** The end of a key's line. A line number, a file's name or a diff's sign may precede it. */
const KEY_LINE = /(?:^|[^\w+/=])([A-Za-z0-9+/=]{1,200})(?:\\r)?(?:\\n|\s*)$/;
/** The least length of a key's line. Only the last two lines, the rest of the key and a checksum, can be shorter. */
const FULL_LINE = 16;

/**
 * Finds private keys that lack their BEGIN line, as `tail` prints them: each END line with the key's lines above it.
 */
export function keyEnds(text: string): Span[] {
  if (!text.includes("PRIVATE KEY")) return [];
  let done = 0;
  return Array.from(text.matchAll(END_LINE)).flatMap(({ 0: last, index }) => {
    const lines = text.slice(Math.max(done, index - KEY_LENGTH), index).split(/(?<=\n|\\n)/);
    done = index + last.length;
    const indent = /(?:\n|\\n)$/.test(lines.at(-1)!) ? "" : lines.pop()!;
    const isOfKey = (line: string, at: number): boolean => {
      const { length } = KEY_LINE.exec(line.slice(-300))?.[1] ?? "";
      const mayBeShort = at === lines.length - 1 || (at === lines.length - 2 && /=\w{4}\s*$/.test(lines[at + 1]));
      return length >= (mayBeShort ? 1 : FULL_LINE);
    };
    const body = lines.slice(lines.findLastIndex((line, at) => !isOfKey(line, at)) + 1);
    return body.length > 0 ? { start: index - indent.length - body.join("").length, end: done } : [];
  });
}
