// Finds which JSON string an offset is in from the bytes around it, without parsing. This works because quotes within a
// string are escaped.
import type { Surroundings } from "../../agents/shared/sought.ts";
import { toText } from "../../core/files.ts";

/** Whether a string's text is of no interest. */
export type Dismisses = (string: Surroundings) => boolean;

const [NEWLINE, QUOTE, COLON, BACKSLASH] = [0x0a, 0x22, 0x3a, 0x5c];
const [BYTES_BEFORE, BYTES_AFTER, HEAD_BYTES] = [30, 160, 300];

/**
 * Returns a function that says whether an offset in `json` is inside a string value that `dismisses` does not reject.
 * Offsets must be passed in rising order. The JSON may be cut off at its end, and also at its start unless
 * `startsLine`.
 */
export function textTest(json: Uint8Array, startsLine: boolean, dismisses?: Dismisses): (at: number) => boolean {
  let [knownUntil, isText] = [-1, true];
  return (at) => {
    if (at < knownUntil) return isText;
    const [open, close] = [quoteBefore(json, at), quoteAfter(json, at)];
    knownUntil = close;
    const followsName = json[open + 1] === COLON && /\w/.test(String.fromCharCode(json[open - 1]));
    if (json[close + 1] === COLON || followsName) return isText = false;
    return isText = !dismisses?.({
      before: open > 0 ? toText(json.subarray(Math.max(0, open - BYTES_BEFORE), open)) : "",
      after: toText(json.subarray(close + 1, close + BYTES_AFTER)),
      lineHead: () => lineHead(json, at, startsLine),
    });
  };
}

function lineHead(json: Uint8Array, at: number, startsLine: boolean): string {
  const start = json.lastIndexOf(NEWLINE, at) + 1;
  return start > 0 || startsLine ? toText(json.subarray(start, Math.min(at, start + HEAD_BYTES))) : "";
}

function quoteBefore(json: Uint8Array, at: number): number {
  do at = at > 0 ? json.lastIndexOf(QUOTE, at - 1) : -1; while (isEscaped(json, at));
  return at;
}

function quoteAfter(json: Uint8Array, at: number): number {
  do at = json.indexOf(QUOTE, at + 1); while (isEscaped(json, at));
  return at < 0 ? json.length : at;
}

function isEscaped(json: Uint8Array, quote: number): boolean {
  let backslashes = 0;
  while (json[quote - backslashes - 1] === BACKSLASH) backslashes++;
  return backslashes % 2 === 1;
}
