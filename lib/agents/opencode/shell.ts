// How a command ended, and what it printed.
import { asArray, asInteger, asObject, asText, type JsonObject } from "../../core/json.ts";
import { type CommandResult, exited } from "../events.ts";

const REFUSED = /rejected permission|specified a rule|user declined|is not allowed|not allowed to/;
const NOT_STARTED = /invalid (?:arguments|tool input)|Working directory (?:does not|is not)/i;
const STOPPED = /abort|interrupt|cancel/i;
/** What opencode says in the place of an output, or adds to one. */
const NOTES = [
  /^(?:\(no output\)|\[Old tool result content cleared\])\s*$/,
  /^\.\.\.output truncated\.\.\.\n+Full output saved to: .*\n+/,
  /\n{0,2}<(bash_metadata|shell_metadata|metadata)>\n[^<]*<\/\1>\s*$/,
  /\n{1,2}Command exceeded timeout of \d+ ms\..*\s*$/,
];

function withoutNotes(output: string): string {
  return NOTES.reduce((text, note) => text.replace(note, ""), output);
}

/** From the state of a call of the shell tool. */
export function toolResult(state: JsonObject): CommandResult {
  const metadata = asObject(state.metadata);
  const output = asText(asObject(asArray(state.content)[0]).text) ?? asText(metadata.output) ?? "";
  if (state.status === "completed" && metadata.status === "running") {
    return { status: "running", background: true, output: /^Output is streaming to: (.+)$/m.exec(output)?.[1] };
  }
  // Early releases have the two streams apart, and wrap them in tags for the model.
  const printed = "stdout" in metadata ? `${metadata.stdout ?? ""}${metadata.stderr ?? ""}` : withoutNotes(output);
  if (state.status === "completed" || asInteger(metadata.exit) !== undefined) return { ...ending(metadata), printed };
  if (state.status !== "error") return { status: "running", printed };
  const { type, message } = asObject(state.error);
  const cause = String(message);
  if (type === "permission.rejected" || REFUSED.test(cause) || NOT_STARTED.test(cause)) return { status: "refused" };
  return { status: STOPPED.test(`${type} ${cause}`) ? "killed" : "failed", printed };
}

/** From the message that version 2 writes for a command that the user ran with `!`. */
export function userShellResult({ status, exit, output }: JsonObject): CommandResult {
  const printed = asText(asObject(output).output);
  if (status === "running") return { status, printed };
  return { ...status === "exited" ? ending({ exit }) : { status: "killed" }, printed };
}

/** From the notice that version 2 gives the model when a background command has ended. */
export function noticeResult({ text, metadata }: JsonObject): CommandResult {
  const { state } = asObject(metadata);
  const body = /<shell .*?">\n(.*)\n<\/shell>$/s.exec(String(text))?.[1] ?? "";
  const printed = withoutNotes(
    body.replace(/\n{0,2}(?:Exited with code \w+|Killed by \w+|Timed out before completion|Cancelled)$/, ""),
  );
  if (state === "completed") return { ...ending(asObject(metadata)), printed };
  return { status: state === "cancelled" ? "killed" : "failed", printed };
}

function ending({ exit, signal, timeout }: JsonObject): CommandResult {
  const code = asInteger(exit);
  if (code !== undefined) return exited(code);
  // In version 1, the code is null after a timeout or an interruption, and absent for the user's own commands.
  return { status: exit === null || signal || timeout ? "killed" : "unknown" };
}
