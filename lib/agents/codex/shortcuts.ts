// Most of a rollout's bytes are in records that repeat others. A line's start shows whether it can be skipped unparsed.
import { type JsonObject, parseObject } from "../../core/json.ts";
import { mayCommit } from "../events.ts";
import type { Line } from "../shared/line.ts";
import { mayHoldErrors } from "../shared/printed_errors.ts";
import type { Reading } from "../source.ts";

/** The start of every record, up to its type. */
export const ENVELOPE: string = String.raw`^\{"timestamp":"[^"\\]*",(?:"ordinal":\d+,)?"type":"`;
/** Matches the head of a record that is of no use, or of a tool's output, whose call's id it captures. */
export const IGNORED_HEAD: RegExp = new RegExp(
  ENVELOPE + String.raw`(?:compacted"|event_msg","payload":\{"type":"thread_settings_applied"|` +
    String.raw`response_item","payload":\{"type":"` +
    String.raw`(?:reasoning"|message"(?!.*"role":"user".*"text":"[<#])|` +
    String.raw`(?:custom_tool|function)_call_output",(?:"id":"[^"\\]*",)?"call_id":"([^"\\]*)"))`,
);
const COUNTS_TOKENS = new RegExp(
  ENVELOPE + String.raw`(?:token_usage_record|event_msg","payload":\{"type":"token_count)"`,
);
const RECORD_STARTS = ['{"timestamp":'];
const OUTPUT_START = ',"aggregated_output":"';

export function isOneRecord(line: Line): boolean {
  return line.isOneRecord(RECORD_STARTS, true);
}

export function countsTokens(head: string): boolean {
  return COUNTS_TOKENS.test(head);
}

/**
 * Parses the record of a command's end, without its output where possible, since that is most of it. The index needs
 * the output only if it may show an error or a commit. Undefined if a search may match it.
 */
export function executionRecord(line: Line, { sought }: Reading): JsonObject | undefined {
  if (sought?.kinds.includes("command") && sought.mayBeIn(line.bytes.subarray(line.start, line.end))) return undefined;
  const text = line.text();
  const [from, to] = [text.indexOf(OUTPUT_START), text.lastIndexOf('","exit_code":')];
  const hasSucceeded = from >= 0 && text.startsWith('","exit_code":0', to);
  const isTelling = (): boolean => mayCommit(text.slice(0, from)) || mayHoldErrors(text.slice(from, to));
  if (!hasSucceeded || (!sought && isTelling())) return parseObject(text);
  return parseObject(`${text.slice(0, from)}${OUTPUT_START}${text.slice(to)}`);
}
