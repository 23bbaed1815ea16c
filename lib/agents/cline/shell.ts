// The tool `run_commands`, which runs several commands at once and gives a result for each.
import { asArray, asObject, asText, parseObject } from "../../core/json.ts";
import { quotePosix } from "../../core/quote.ts";
import { type CommandResult, exited } from "../events.ts";

export const SHELL_TOOL: string = "run_commands";

const HEREDOC = /(?<!<)<<-?\s*["']?([\w./-]+)/;
const ENDING = /^\[Command (?:exited with code (-?\d+)|terminated [^\]]*)\]\n?/;
const DETACHED = /^\[Command is still running\. Output will continue in (.*)\]\n?/;
const LEFT_RUNNING =
  "\n[Command completed with background processes still running; their output is no longer captured]";
/** Cline asks the model to start a job with `&` and with its output redirected, and does not record it as one. */
const ENDS_IN_BACKGROUND = /[^&|<>\\]&(?:\s*(?:echo|disown)\b.*)?\s*$/;

/** The hooks and the transcript must name a call's commands alike. */
export function callOf(toolCall: string, nth: number): string {
  return nth === 0 || !toolCall ? toolCall : `${toolCall}.${nth}`;
}

/** The commands of a call, in any of the forms that Cline accepts from a model. */
export function commandsIn(input: unknown): string[] {
  const { commands = input } = asObject(input);
  const listed = typeof commands === "string" ? parseObject(`{"list":${commands}}`)?.list : undefined;
  const items = [Array.isArray(listed) ? listed : commands].flat();
  return withWholeHeredocs(items.flatMap((item) => asText(item) ?? spelledOut(item) ?? []));
}

function spelledOut(item: unknown): string | undefined {
  const { cmd, command = cmd, args } = asObject(item);
  const program = asText(command);
  return program && [program, ...asArray(args).map((word) => quotePosix(String(word)))].join(" ");
}

/** Models give the lines of a here-document as commands of their own, and Cline joins them. */
function withWholeHeredocs(lines: string[]): string[] {
  const commands = [];
  for (let at = 0; at < lines.length;) {
    const delimiter = HEREDOC.exec(lines[at])?.[1];
    const end = delimiter ? lines.findIndex((line, nth) => nth > at && line.trim() === delimiter) : at;
    const next = Math.max(at, end) + 1;
    commands.push(lines.slice(at, next).join("\n"));
    at = next;
  }
  return commands;
}

/** How one command ended, from its item in the tool's result. */
export function resultOf(command: string, item: unknown): CommandResult {
  const { result, error, success } = asObject(item);
  const text = asText(result) ?? "";
  if (success === false) {
    const [head = "", code] = ENDING.exec(text) ?? [];
    const printed = printedIn(text.slice(head.length));
    if (code) return { ...exited(Number(code)), printed };
    const wasStopped = head || /aborted|timed out/.test(asText(error) ?? "");
    return wasStopped ? { status: "killed", printed } : { status: "failed", printed: printed || asText(error) };
  }
  if (success !== true) return { status: "unknown" };
  const [notice = "", output] = DETACHED.exec(text) ?? [];
  const printed = printedIn(text.slice(notice.length));
  const background = Boolean(output) || text.endsWith(LEFT_RUNNING) || ENDS_IN_BACKGROUND.test(command);
  // Cline never learns how a job ends.
  return background ? { status: "unknown", background, output, printed } : { ...exited(0), printed };
}

function printedIn(text: string): string {
  const streams = text.endsWith(LEFT_RUNNING) ? text.slice(0, -LEFT_RUNNING.length) : text;
  const [stdout, ...stderr] = streams.split("\n[stderr]\n");
  if (stderr.length === 0) return stdout;
  return stdout + (stdout === "" || stdout.endsWith("\n") ? "" : "\n") + stderr.join("\n[stderr]\n");
}
