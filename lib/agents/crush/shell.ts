// What the results of Crush's shell tools say of a command.
import { asText, type JsonObject } from "../../core/json.ts";
import { type CommandResult, exited } from "../events.ts";

/** Crush repeats the code as "exit status" when the command printed no error. */
const EXIT_CODE = /(?:^|\n)(?:exit status \d+\n)?Exit code (\d+)$/;
const ABORTED = /(?:^|\n)Command was aborted before completion$/;
const BANNED = /^\s*command is not allowed for security reasons: "?([^"\s]+)/;
const NEVER_RAN = /denied|blocked|halted|not allowed|missing|invalid|not found/i;

/** The result of a call of `bash`. The text for the model has additions, so the one in `metadata` comes first. */
export function bashResult(command: string, result: JsonObject, metadata: JsonObject): CommandResult {
  const content = asText(result.content) ?? "";
  if (result.is_error) {
    return { status: NEVER_RAN.test(content) ? "refused" : /cancell?ed/.test(content) ? "killed" : "unknown" };
  }
  if (metadata.shell_id) return { status: "running", background: true };
  const output = typeof metadata.output === "string" ? metadata.output : content.replace(/\n\n<cwd>.*<\/cwd>$/, "");
  // Of a longer command line, the part before the banned program did run.
  if (BANNED.exec(output)?.[1] === command.trim().split(/\s/, 1)[0]) return { status: "refused" };
  return ended(output);
}

/** What `job_output` says of a job. It gives all of the output each time. */
export function jobResult(result: JsonObject, metadata: JsonObject): CommandResult {
  if (result.is_error) return { status: "unknown" };
  const output = (asText(result.content) ?? "").replace(/^Status: .*\n\n/, "");
  return metadata.done ? ended(output) : { status: "running", printed: printedIn(output) };
}

function ended(output: string): CommandResult {
  const end = output.slice(-100);
  const sign = EXIT_CODE.exec(end) ?? ABORTED.exec(end);
  if (!sign) return { ...exited(0), printed: printedIn(output) };
  const printed = printedIn(output.slice(0, -sign[0].length).replace(/^\n/, ""));
  return sign[1] ? { ...exited(Number(sign[1])), printed } : { status: "killed", printed };
}

function printedIn(output: string): string | undefined {
  return output === "no output" ? undefined : asText(output.trimEnd());
}
