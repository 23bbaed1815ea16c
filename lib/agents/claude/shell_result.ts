// How a command ended and what it printed, from the result that the model was given.
import { toText } from "../../core/files.ts";
import { asArray, asObject, asText, type JsonObject } from "../../core/json.ts";
import { basename, dirname } from "../../core/paths.ts";
import { type CommandResult, exited } from "../events.ts";
import type { Reading } from "../source.ts";
import { isSince21 } from "./context.ts";

/** Of a longer output that has a file of its own, the start and the end are read. */
const MOST_SAVED_BYTES = 8 * 1024 * 1024;

export const SAVED_OUTPUT: string = "<persisted-output>";
const EXIT_CODE = /^(?:Error: )?Exit code (-?\d+)\n?|\nExit code (-?\d+)$/;
const ZED_EXIT_CODE = /^Exited with code (-?\d+)\.\s*(?:Final output:\s*)?/;
const INTERRUPTION =
  /^\[Request interrupted by user[^\]]*\]\n?|\n?<error>Command was aborted before completion<\/error>/;
const NEVER_RAN = new RegExp(
  "^(?:Error: )?(?:<tool_use_error>|The user doesn't want to|Permission (?:to use|for this) |" +
    "Claude requested permissions|Tool call rejected|Tool permission request failed|User (?:refused|rejected|denied)|" +
    "(?:Hook )?PreToolUse:|\\w+ operation blocked by hook|Blocked by hook|Execution stopped by PreToolUse|" +
    "This (?:Bash )?command (?:requires approval|contains multiple operations)|Command aborted before execution)|" +
    "^.{0,300} was blocked\\. For security",
);
const MAY_HAVE_RUN = /interrupt|abort|timed out|killed|unknown|missing|may have|did not complete|Command failed/i;
const CLIENT_REMARK = new RegExp(
  String.raw`^\(\w+ completed with no output\)$|(?:^|\n)Shell cwd was reset to .*$|` +
    String.raw`^<persisted-output>\n.*\n\nPreview .*\n|\n</persisted-output>$`,
  "g",
);

/** The exit code that a result states. Claude Code states one only for a failure. */
export function exitCodeIn(text: string, isError: boolean): number | undefined {
  const found = ZED_EXIT_CODE.exec(text) ?? (isError ? EXIT_CODE.exec(text) : null);
  return found ? Number(found[1] ?? found[2]) : undefined;
}

export function failure(record: JsonObject, text: string): CommandResult {
  const exitCode = exitCodeIn(text, true);
  const rest = text.replace(EXIT_CODE, "");
  const printed = withoutRemarks(rest.replace(INTERRUPTION, ""));
  const wasStopped = record.toolCallEnded === "stopped_during_run";
  if (wasStopped && NEVER_RAN.test(text)) return { status: "killed" };
  if (wasStopped || INTERRUPTION.test(rest)) return { status: "killed", exitCode, printed };
  if (exitCode !== undefined) return { ...exited(exitCode), printed };
  // A host or a hook refuses in its own words. But since 2.1, a command that ran and failed has an exit code.
  const neverRan = record.toolDenialKind !== undefined || NEVER_RAN.test(text) ||
    (isSince21(record, 0) && !MAY_HAVE_RUN.test(text));
  return neverRan ? { status: "refused" } : { status: "failed", printed };
}

/** The output of a call that did not fail. `text` may be cut short, or hold hints for the model. */
export function printedBy(reading: Reading, record: JsonObject, text: string): string {
  const details = asObject(record.toolUseResult);
  if (details.isImage === true) return "";
  const streams = [details.stdout, details.stderr].flatMap((stream) => asText(stream) ?? []).join("\n");
  return savedOutput(reading, text) ?? withoutRemarks(streams || text.replace(ZED_EXIT_CODE, ""));
}

export function withoutRemarks(text: string): string {
  const reminder = text.trimEnd().endsWith("</system-reminder>") ? text.indexOf("\n<system-reminder>") : -1;
  return (reminder < 0 ? text : text.slice(0, reminder)).trimEnd().replace(CLIENT_REMARK, "").trimEnd();
}

/** An output that Claude Code moved to a file. The path in the transcript is not trusted, and may be out of date. */
export function savedOutput({ entry, facts, wantsDetails }: Reading, text: string): string | undefined {
  const named = wantsDetails && text.startsWith(SAVED_OUTPUT) && /saved to: .*[\\/]([\w-]+\.\w+)\n/.exec(text);
  if (!named) return undefined;
  const folder = dirname(entry.path);
  const inSession = /^(.*)\/subagents(?:\/|$)/s.exec(folder)?.[1] ?? `${folder}/${basename(facts.session ?? "")}`;
  try {
    return bothEnds(`${inSession}/tool-results/${named[1]}`).trimEnd();
  } catch {
    // The transcript still has the start of it.
    return undefined;
  }
}

function bothEnds(path: string): string {
  using file = Deno.openSync(path);
  const { size } = file.statSync();
  if (size <= MOST_SAVED_BYTES) return toText(Deno.readFileSync(path));
  const half = new Uint8Array(MOST_SAVED_BYTES / 2);
  const [start, end] = [0, size - half.length].map((offset) => {
    file.seekSync(offset, Deno.SeekMode.Start);
    return toText(half.subarray(0, file.readSync(half) ?? 0));
  });
  // Part of a line could be part of a secret, which masking would not recognise.
  return `${start.slice(0, start.lastIndexOf("\n") + 1)}[…]${end.replace(/^[^\n]*/, "")}`;
}

/** The content of a result is a text or a list of blocks. */
export function resultText(content: unknown): string {
  return asText(content) ?? asArray(content).map((part) => asText(asObject(part).text) ?? "").join("\n");
}
