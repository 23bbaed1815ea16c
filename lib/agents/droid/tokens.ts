// Droid records no tokens for a call, only a session's totals in its settings.
import { asInteger, asObject, type JsonObject } from "../../core/json.ts";
import type { ModelCall } from "../events.ts";
import { sideObject, sideObjectOf } from "../shared/side_files.ts";
import type { Reading } from "../source.ts";
import { findTranscript, settingsFileOf } from "./layout.ts";

type Tokens = Pick<ModelCall, "input" | "output" | "cacheRead" | "cacheWrite">;

export function settingsOf(reading: Reading): Promise<JsonObject> {
  return sideObjectOf(reading, settingsFileOf(reading.entry.path));
}

/** A session that `/compress` made starts with the totals of the one that it `continues`, which are not its own. */
export function ownTokens({ entry, home }: Reading, settings: JsonObject, continues?: string): Tokens {
  const earlier = continues && findTranscript(continues, entry.path, home);
  const inherited = asObject(earlier && sideObject(settingsFileOf(earlier)).tokenUsage);
  const count = (name: string): number | undefined => {
    const total = asInteger(asObject(settings.tokenUsage)[name]);
    return total === undefined ? undefined : Math.max(0, total - (asInteger(inherited[name]) ?? 0));
  };
  return {
    input: count("inputTokens"),
    output: count("outputTokens"),
    cacheRead: count("cacheReadTokens"),
    cacheWrite: count("cacheCreationTokens"),
  };
}
