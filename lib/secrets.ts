import { type SecretPattern, secretPatterns } from "./secret_patterns.ts";

export const MASK: string = "[redacted]";

let table: SecretPattern[] | undefined;
let anyCue: RegExp | undefined;
let rules: { cue: RegExp; pattern: RegExp }[] | undefined;

/** The text with the value of every credential replaced by `[redacted]`. */
export function maskSecrets(text: string): string {
  table ??= secretPatterns();
  // In sorted order, V8 tests the cues' common beginnings once.
  anyCue ??= new RegExp([...new Set(table.flatMap(({ cue }) => cue.split("|")))].sort().join("|"), "i");
  if (!anyCue.test(text)) return text;
  const lower = text.toLowerCase();
  rules ??= table.map(({ cue, source, ignoresCase }) => {
    return { cue: new RegExp(cue), pattern: new RegExp(source, ignoresCase ? "gi" : "g") };
  });
  for (const { cue, pattern } of rules) {
    if (!cue.test(lower)) continue;
    text = text.replace(pattern, (_match, context) => (typeof context === "string" ? context : "") + MASK);
  }
  return text;
}

export function hasSecret(text: string): boolean {
  return maskSecrets(text) !== text;
}
