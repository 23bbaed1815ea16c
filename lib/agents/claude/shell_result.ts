// How a command ended and what it printed, from the result that the model was given.
import { asArray, asObject, asText, type JsonObject } from "../../core/json.ts";
import { type CommandResult, exited } from "../events.ts";
import type { Reading } from "../source.ts";
import { isSince21 } from "./context.ts";
import { savedOutput } from "./saved_output.ts";

const EXIT_CODE = /^(?:Error: )?Exit code (-?\d+)\n?/;
/** The first releases put it last. */
const FINAL_EXIT_CODE = /^Exit code (-?\d+)$/;
/** Zed's shell tool reports every ending as a success, and says in front of the output what it was. */
const ZED_ENDING =
  /^(Interrupted by the user\. |Killed\. |Timed out\. )?(?:Exited with code (-?\d+)\.)?(?:Signal `\w+`\. )?(Final|New) output:\s*/;
const INTERRUPTED = /^\[Request interrupted by user[^\]]*\]\n?/;
const ABORTED = "<error>Command was aborted before completion</error>";
const NEVER_RAN = new RegExp(
  "^(?:Error: )?(?:<tool_use_error>|The user doesn't want to|Permission (?:to use|for this) |" +
    "Claude requested permissions|Tool call rejected|Tool permission request failed|User (?:refused|rejected|denied)|" +
    "(?:Hook )?PreToolUse:|\\w+ operation blocked by hook|Blocked by hook|Execution stopped by PreToolUse|" +
    "This (?:Bash )?command (?:requires approval|contains multiple operations)|Command aborted before execution)|" +
    "^.{0,300} was blocked\\. For security",
);
const MAY_HAVE_RUN = /interrupt|abort|timed out|killed|unknown|missing|may have|did not complete|Command failed/i;
const FINAL_REMARK = new RegExp(
  String.raw`^(?:\(\w+ completed with no output\)|Shell cwd was reset to .*|</persisted-output>|${ABORTED})$`,
);
const PREVIEW_OPENING = /^<persisted-output>\n.*\n\nPreview .*\n/;

/** The exit code in the text of a failure. */
export function exitCodeIn(text: string): number | undefined {
  const found = EXIT_CODE.exec(text) ?? FINAL_EXIT_CODE.exec(lastLine(text));
  return found ? Number(found[1]) : undefined;
}

/** How a command ended, or undefined if the text is not a result of Zed's shell tool that says so. */
export function zedEnding(text: string): CommandResult | undefined {
  const [, stopped, code, output] = ZED_ENDING.exec(text) ?? [];
  if (code && !stopped) return exited(Number(code));
  return stopped || output === "Final" ? { status: "killed" } : undefined;
}

/** How a command ended, for a result that is not marked as an error. */
export function ending(details: JsonObject, text: string): CommandResult {
  if (details.interrupted === true) return { status: "killed" };
  return (details.stdout === undefined ? zedEnding(text) : undefined) ?? exited(0);
}

export function failure(record: JsonObject, text: string): CommandResult {
  const exitCode = exitCodeIn(text);
  const rest = text.replace(EXIT_CODE, "");
  const printed = withoutRemarks(rest.replace(INTERRUPTED, ""));
  const wasStopped = record.toolCallEnded === "stopped_during_run";
  if (wasStopped && NEVER_RAN.test(text)) return { status: "killed" };
  if (wasStopped || INTERRUPTED.test(rest) || rest.endsWith(ABORTED)) return { status: "killed", exitCode, printed };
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
  return savedOutput(reading, text) ?? withoutRemarks(streams || text.replace(ZED_ENDING, ""));
}

/** Removes the remarks that the client added around an output. */
export function withoutRemarks(text: string): string {
  let rest = text.replace(PREVIEW_OPENING, "").trimEnd();
  if (rest.endsWith("</system-reminder>")) rest = rest.split(/(?:^|\n)<system-reminder>/, 1)[0].trimEnd();
  const last = lastLine(rest);
  return FINAL_REMARK.test(last) ? rest.slice(0, -last.length).trimEnd() : rest;
}

function lastLine(text: string): string {
  return text.slice(text.lastIndexOf("\n") + 1);
}

/** The content of a result is a text or a list of blocks. */
export function resultText(content: unknown): string {
  return asText(content) ?? asArray(content).map((part) => asText(asObject(part).text) ?? "").join("\n");
}
