// How a command ended is told by the last line of its result.
import { asInteger, asText, type JsonObject } from "../../core/json.ts";
import { type CommandResult, exited } from "../events.ts";

const ENDING = /^Command (?:exited with code (-?\d+)$|aborted$|timed out after |terminated without an exit code$)/;
/** Of a long output, Pi keeps only the end. */
const CUT_NOTICE = /\n\n\[Showing (?:lines|last) [^\n]*\]$/;

/** `hasRun` is true if the call is known to have been carried out. */
export function resultOfCall(text: string, isError: boolean, hasRun: boolean): CommandResult {
  if (!isError) return { ...exited(0), printed: printedIn(text) };
  const lastLine = text.lastIndexOf("\n") + 1;
  const ending = ENDING.exec(text.slice(lastLine));
  // Without an ending, an extension blocked the call or its arguments were wrong.
  if (!ending) return hasRun ? { status: "failed", printed: text } : { status: "refused" };
  const printed = printedIn(text.slice(0, Math.max(0, lastLine - "\n\n".length)));
  return { ...ending[1] ? exited(Number(ending[1])) : { status: "killed" }, printed };
}

function printedIn(text: string): string {
  if (text === "(no output)") return "";
  const notice = text.search(CUT_NOTICE);
  return notice < 0 ? text.trimEnd() : `[…]\n${text.slice(0, notice).trimEnd()}`;
}

/** For a command that the user ran with `!`. */
export function resultOfUsers({ exitCode, cancelled, output }: JsonObject): CommandResult {
  const code = asInteger(exitCode);
  const printed = asText(output)?.trimEnd();
  if (cancelled === true) return { status: "killed", printed };
  return { ...code === undefined ? { status: "unknown" } : exited(code), printed };
}
