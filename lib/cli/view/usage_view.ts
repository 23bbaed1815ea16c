// Tokens and active time, as all commands write them.
import type { JsonObject } from "../../core/json.ts";
import { plural } from "../../core/text.ts";
import { HOUR, MINUTE, twoDigits } from "../../core/time.ts";
import type { Slice } from "../../core/usage.ts";
import { allTokens, modelsOf, type Tokens, type Totals, totalsOf } from "../../report/totals.ts";

/** `40s`, `12m`, `3h 05m`, `142h`. */
export function formatDuration(time: number): string {
  if (Math.round(time / 1000) < 60) return `${Math.round(time / 1000)}s`;
  const minutes = Math.round(time / MINUTE);
  if (minutes < 60) return `${minutes}m`;
  return minutes < 6000 ? `${Math.floor(minutes / 60)}h ${twoDigits(minutes % 60)}m` : `${Math.round(time / HOUR)}h`;
}

/** `950`, `1.2k`, `34k`, `5.6M`, or `-` if unknown. */
export function formatTokens(count: number | null): string {
  if (count === null) return "-";
  let [scaled, unit] = [count, 0];
  for (; scaled >= 999.5 && unit < 4; unit++) scaled /= 1000;
  return unit === 0 ? String(count) : scaled.toFixed(scaled < 9.95 ? 1 : 0) + " kMBT"[unit];
}

/** With commas between the thousands. `toLocaleString` would take longer to load than the whole command. */
export function formatNumber(value: number, decimals: number = 0): string {
  const digits = decimals > 0 ? value.toFixed(decimals) : String(value);
  return value < 999 ? digits : digits.replace(/\B(?=(\d{3})+(?!\d))/g, ",");
}

/** `1 day`, `2,000 sessions`. */
export function counted(count: number, noun: string): string {
  return plural(count, noun).replace(/^\d+/, formatNumber(count));
}

/** Such as `1.2k input, 34k output, 5.6M cache read`. Undefined if no count is known. */
export function tokensSentence(tokens: Tokens): string | undefined {
  if (allTokens(tokens) === null) return undefined;
  const { input, output, cacheRead, cacheWrite } = tokens;
  return Object.entries({ input, output, "cache read": cacheRead || null, "cache write": cacheWrite || null })
    .flatMap(([kind, count]) => count === null ? [] : `${formatTokens(count)} ${kind}`).join(", ");
}

/** The lines that describe a session's use. */
export function usageFields(slices: Slice[] = []): Record<string, string | undefined> {
  const totals = totalsOf(slices);
  return {
    Model: modelsOf(slices).join(", "),
    Tokens: tokensSentence(totals),
    Active: totals.active > 0 ? formatDuration(totals.active) : undefined,
  };
}

/** The same for `--json`. Without a transcript, nothing is known. */
export function usageJson(slices: Slice[] = [], isKnown: boolean = true): JsonObject {
  const json = timeAndTokensJson(totalsOf(slices));
  return { model: modelsOf(slices)[0] ?? null, ...json, active_seconds: isKnown ? json.active_seconds : null };
}

export function timeAndTokensJson({ active, input, output, cacheRead, cacheWrite }: Totals): JsonObject {
  return {
    active_seconds: Math.round(active / 1000),
    input_tokens: input,
    output_tokens: output,
    cache_read_tokens: cacheRead,
    cache_write_tokens: cacheWrite,
  };
}

export function totalsJson(key: string | null, totals: Totals): JsonObject {
  const { sessions, prompts, commands, commits } = totals;
  return { key, sessions, prompts, commands, commits, ...timeAndTokensJson(totals) };
}
