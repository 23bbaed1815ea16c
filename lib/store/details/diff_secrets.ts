import { findSecrets } from "../../core/secrets/mask.ts";
import type { Span } from "../../core/secrets/span.ts";

/** A line of a diff without its sign, and where that starts in the diff. */
interface Line {
  sign: string;
  text: string;
  start: number;
}

/**
 * Where the credentials in a diff are, in order and without overlap. The text before the edit and the text after it are
 * scanned apart, because signs and the other side's lines come between a name and its value.
 */
export function secretsInDiff(diff: string): Span[] {
  let at = 0;
  const lines = diff.split("\n").map((line): Line => {
    const sign = /^[-+ ]/.test(line) ? line[0] : "";
    at += line.length + 1;
    return { sign, text: line.slice(sign.length), start: at - line.length - 1 + sign.length };
  });
  const found = ["+", "-"].flatMap((other) => secretsOnSide(lines.filter(({ sign }) => sign !== other)));
  const spans: Span[] = [];
  for (const span of found.sort((a, b) => a.start - b.start)) {
    const last = spans.at(-1);
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end);
    else spans.push(span);
  }
  return spans;
}

/** A secret of several lines gives a span in each, so that the diff keeps its shape. */
function secretsOnSide(lines: Line[]): Span[] {
  const spans: Span[] = [];
  let [nth, lineStart] = [0, 0];
  for (const secret of findSecrets(lines.map(({ text }) => text).join("\n"))) {
    for (;; lineStart += lines[nth++].text.length + 1) {
      const { text, start } = lines[nth];
      const [from, to] = [Math.max(0, secret.start - lineStart), Math.min(text.length, secret.end - lineStart)];
      if (from < to) spans.push({ start: start + from, end: start + to });
      if (secret.end <= lineStart + text.length) break;
    }
  }
  return spans;
}
