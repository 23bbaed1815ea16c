import { asArray, asInteger, asObject, asText, type JsonObject, parseObject } from "../../core/json.ts";
import { type CommandResult, commitsIn, exited, mayCommit } from "../events.ts";

export interface CallOutput {
  printed: string;
  exitCode?: number;
  /** The id of its process, if the command is still running. */
  process?: string;
  /** The output is Codex's own message that the command was refused or aborted. */
  fate?: "refused" | "aborted";
}

const HEADER =
  /^(?:(?:Chunk ID|Wall time|Exit code|Original token count|Total output lines|Duration):.*\n|Process .*\n|Warning: .*\n)+Output:\n?/;
/** What Codex says when the user, a rule, a hook or a reviewer stops a call, or when the call makes no sense. */
const NEVER_RAN = new RegExp(
  String.raw`^(?:[^\n]{0,80}\b(?:rejected (?:by|due)|reject command|blocked by (?:policy|PreToolUse))|` +
    String.raw`(?:exec command )?rejected|failed to parse function arguments|unsupported call)|` +
    String.raw`^(?:exec_command failed|execution error)[^]*\bRejected\(|^\x60[^]*\x60 rejected: `,
);
const ABORTED = /^(?:Wall time.*\n)?(?:command )?(?:aborted(?: by user|$)|timed out)/;
/** The sandbox's complaints quote the command's result. */
const QUOTED_CODE = /^(?:failed in sandbox|execution error|exec_command failed|sandbox )[^]*?exit[ _]code: (-?\d+)/;

/** The texts of a tool's output, which is one text or a list of parts. */
export function outputParts({ output }: JsonObject): string[] {
  const content = asObject(output).content ?? output;
  return typeof content === "string"
    ? [content]
    : asArray(content).flatMap((part) => asText(asObject(part).text) ?? []);
}

/** Parses a command's result. Early releases wrote JSON, and later ones write text with a header. */
export function parseCallOutput(text: string): CallOutput {
  const output = structuredOutput(text) ?? { printed: text };
  if (output.process || (output.exitCode ?? -1) >= 0) return output;
  const quoted = QUOTED_CODE.exec(output.printed)?.[1];
  if (quoted) return { ...output, exitCode: Number(quoted) };
  const fate = NEVER_RAN.test(output.printed) ? "refused" : ABORTED.test(output.printed) ? "aborted" : undefined;
  return { ...output, fate };
}

/** Parses a result in JSON or with a header. Undefined if the text is neither. */
export function structuredOutput(text: string): CallOutput | undefined {
  if (text.startsWith("{")) return resultIn(parseObject(text));
  const header = HEADER.exec(text)?.[0];
  if (!header) return undefined;
  const code = /^(?:Process exited with code|Exit code:) (-?\d+)$/m.exec(header)?.[1];
  const process = /^Process running with session ID (\d+)$/m.exec(header)?.[1];
  return { printed: text.slice(header.length), exitCode: code ? Number(code) : undefined, process };
}

/** Reads a parsed JSON value as a command's result. Undefined if it lacks the fields of one. */
export function resultIn(value: unknown): CallOutput | undefined {
  const { output, metadata, exit_code, session_id } = asObject(value);
  const exitCode = asInteger(exit_code ?? asObject(metadata).exit_code);
  const process = exitCode === undefined && /^\d+$/.test(String(session_id)) ? String(session_id) : undefined;
  if (typeof output !== "string" && exitCode === undefined && !process) return undefined;
  return { printed: asText(output) ?? "", exitCode, process };
}

/** The result in Codex's own record of a command's end. */
export function reportedResult(item: JsonObject, command: string): CommandResult {
  const printed = asText(item.aggregated_output) ?? asText(item.formatted_output) ??
    asText([item.stdout, item.stderr].filter(asText).join(""));
  const code = asInteger(item.exit_code);
  const couldNotStart = code === -1 && printed?.startsWith("Failed to create unified exec");
  if (item.status === "declined" || couldNotStart) return { status: "refused" };
  const result: CommandResult = code === undefined ? { status: "unknown" } : exited(code);
  result.printed = printed;
  if (printed && mayCommit(command)) result.commits = commitsIn(printed);
  return result;
}
