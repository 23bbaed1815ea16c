// What the client tells the model about shell commands. Hooks get the same texts.
import { asText, type JsonObject } from "../../core/json.ts";
import { absolute, portable } from "../../core/paths.ts";
import { type CommandResult, exited } from "../events.ts";
import { xmlText } from "../shared/tool_texts.ts";

export const SHELL_TOOLS: string[] = ["run_shell_command", "monitor"];
export const WAS_CUT: string = "Tool output was too large";

/** `task` is the id by which a job is reported later. */
export type ShellResult = CommandResult & { task?: string };

const JOB_STARTED = /^(?:(?:Background shell|Background command|Monitor) started|Foreground command ")/;
const INTERRUPTED =
  /^(?:\[Operation Cancelled\].*\s*)?Command (?:timed out after|was cancelled by user before it could complete).*\n?/;
/** Older releases repeat the command, and name the fields more shortly. */
const REPORT_START = /(?:^|\n)Directory: .*\nOutput(?: \(stdout and stderr combined\))?: /;
const REPORT_END = /^\nExit Code: (\S+)\nSignal: (\S+)/;

export function cwdOf({ directory }: JsonObject, dir: string | undefined): string | undefined {
  return dir && asText(directory) ? absolute(portable(String(directory)), dir) : dir;
}

/** How a command ended. Undefined if the text is no report of a command that ran. */
export function resultIn(text: string): ShellResult | undefined {
  if (JOB_STARTED.test(text)) {
    const task = /(?:^id:|background as) ((?:bg|mon)_\w+)/m.exec(text)?.[1];
    const output = /^(?:output file|Output snapshot .*saved to): (.+)/m.exec(text)?.[1];
    return { status: "running", background: true, task, output };
  }
  const interruption = INTERRUPTED.exec(text)?.[0];
  if (interruption) return { status: "killed", printed: text.slice(interruption.length) };

  const start = REPORT_START.exec(text);
  const end = text.lastIndexOf("\nExit Code: ");
  const [, code, signal] = REPORT_END.exec(text.slice(end)) ?? [];
  if (!start || !code) return undefined;
  const body = text.slice(start.index + start[0].length, end);
  const error = Math.max(body.lastIndexOf("\nExecution Error: "), body.lastIndexOf("\nError: "));
  const printed = (error < 0 ? body : body.slice(0, error)).replace(/^\(empty\)$/, "");
  // A command that a signal ended is reported with exit code 0.
  if (signal !== "(none)" && signal !== "0") return { status: "killed", printed };
  return { ...endingWith(code) ?? { status: "failed" }, printed };
}

function endingWith(code: string | undefined): CommandResult | undefined {
  return /^-?\d+$/.test(code ?? "") ? exited(Number(code)) : undefined;
}

/** The jobs whose end a notification reports. */
export function endedJobs(text: string): [task: string, CommandResult][] {
  return text.split("<task-notification>").flatMap((notice): [string, CommandResult][] => {
    const field = (name: string): string | undefined => RegExp(`<${name}(?: [^>]*)?>([^<]*)<`).exec(notice)?.[1];
    const [task, status] = [field("task-id"), field("status")];
    if (!task || !status || status === "running") return [];
    const code = field("exit-code") ?? /^Exit(?:ed with)? code (\d+)/.exec(field("result") ?? "")?.[1];
    const plain: CommandResult = { status: status === "completed" || status === "failed" ? status : "killed" };
    const ending = status === "cancelled" ? plain : endingWith(code) ?? plain;
    const tail = field("output-tail");
    return [[task, { ...ending, printed: tail && xmlText(tail) }]];
  });
}
