import { clip } from "../text.ts";
import { keyEnds } from "./key_ends.ts";
import { namedSecrets } from "./named_values.ts";
import { type SecretPattern, secretPatterns } from "./patterns.ts";
import { randomSecrets } from "./random_values.ts";
import { type Span, spanOfValue } from "./span.ts";

export const MASK: string = "[redacted]";

/** Longer than any secret that could reach into the part of a text that is kept. */
const SECRET_REACH = 5000;

/** Compiled at first use, because a hook often needs none of them. */
let compiled: { anyCue: RegExp; rules: (SecretPattern & { cued?: RegExp; pattern?: RegExp })[] } | undefined;

function patternSecrets(text: string): Span[] {
  const spans: Span[] = [];
  if (!compiled) {
    const rules = secretPatterns();
    // In sorted order, V8 tests the cues' common beginnings once.
    compiled = { anyCue: new RegExp(rules.flatMap(({ cue }) => cue.split("|")).sort().join("|"), "i"), rules };
  }
  if (!compiled.anyCue.test(text)) return spans;
  const lower = text.toLowerCase();
  for (const rule of compiled.rules) {
    if (!(rule.cued ??= new RegExp(rule.cue)).test(lower)) continue;
    rule.pattern ??= new RegExp(rule.source, rule.ignoresCase ? "gi" : "g");
    for (const { 0: match, 1: context = "", index } of text.matchAll(rule.pattern)) {
      const span = spanOfValue(text, [index + context.length, index + match.length]);
      if (span.value !== MASK && (rule.accepts?.(span.value) ?? true)) spans.push(span);
    }
  }
  return spans;
}

/** Where the credentials in a text are, in order and without overlap. */
export function findSecrets(text: string): Span[] {
  const found = patternSecrets(text).concat(namedSecrets(text), randomSecrets(text), keyEnds(text));
  if (found.length < 2) return found;
  const spans: Span[] = [];
  for (const { start, end } of found.sort((a, b) => a.start - b.start)) {
    const last = spans.at(-1);
    if (last && start < last.end) last.end = Math.max(last.end, end);
    else spans.push({ start, end });
  }
  return spans;
}

export function maskSpans(text: string, spans: Span[]): string {
  if (spans.length === 0) return text;
  return spans.map(({ start }, nth) => text.slice(spans[nth - 1]?.end ?? 0, start) + MASK).join("") +
    text.slice(spans.at(-1)?.end ?? 0);
}

/** The text with the value of every credential replaced by `[redacted]`. */
export function maskSecrets(text: string): string {
  return maskSpans(text, findSecrets(text));
}

/** Masks the start of a text: at least its first `length` characters. The rest of a long text is cut off unscanned. */
export function maskedStart(text: string, length: number): string {
  return maskSecrets(clip(text, length + SECRET_REACH));
}

/** A part of the text, masked as it would be in the whole. What is far from the part is not scanned. */
export function maskedPart(text: string, start: number, end: number): string {
  const from = Math.max(0, start - SECRET_REACH);
  const spans = findSecrets(text.slice(from, end + SECRET_REACH))
    .map((span) => ({ start: Math.max(0, from + span.start - start), end: from + span.end - start }))
    .filter((span) => span.end > 0 && span.start < end - start);
  return maskSpans(text.slice(start, end), spans).toWellFormed();
}
