// What the client tells the model about shell commands.
import { asText, type JsonObject } from "../../core/json.ts";
import { absolute } from "../../core/paths.ts";
import { type CommandResult, exited } from "../events.ts";

export const SHELL_TOOL: string = "run_shell_command";

/** `pids` are the processes by which a job may be stopped or reported later. */
export type ShellResult = CommandResult & { pids?: string[] };

const BY_HAND = /^I ran the following shell command:\n```sh\n([^]*?)\n```\n(?:\n.*\n```\n([^]*)\n```)?/;
/** The lines that may follow the output, from the last one up. */
const LAST_LINES = ["Process Group PGID", "Background PIDs", "Signal", "Exit Code"];
const LONE_AMPERSAND = /(?<![&>|])&(?![&>])/;

/** Where a shell call ran. Older releases call the argument `directory`. */
export function cwdOf(args: JsonObject, dir: string | undefined): string | undefined {
  return dir && absolute(asText(args.dir_path) ?? asText(args.directory) ?? ".", dir);
}

/** What the user ran in shell mode, if the message reports that. Only some releases say how it ended. */
export function commandByHand(text: string): CommandResult & { command: string } | undefined {
  const [command, output = ""] = BY_HAND.exec(text)?.slice(1).map((part) => part?.replace(/\\([\\`])/g, "$1")) ?? [];
  if (!command) return undefined;
  const [heading = "", code] = /^Command exited with code (\d+)\.\n/.exec(output) ?? [];
  const printed = output.slice(heading.length).replace(/^\(Command produced no output\)$/, "");
  return { command, printed, ...code ? exited(Number(code)) : { status: "unknown" } };
}

/** The tool's result without the tags that warn the model of it. */
export function unwrapped(result: string): string {
  return /^<untrusted_context>\n([^]*)\n<\/untrusted_context>/.exec(result)?.[1] ?? result;
}

/** How a command ended, from the text that the model got. */
export function resultOf(command: string, result: string): ShellResult {
  const text = unwrapped(result).replace(/\n\n<hook_context>[^]*$/, "").replace(/^Output too large\..*\n/, "");
  const afterFirstLine = text.slice(text.indexOf("\n") + 1 || text.length);
  const pid = /^Command (?:moved to|is running in) background\W+PID: (\d+)/.exec(text)?.[1];
  if (pid) return { status: "running", background: true, pids: [pid], printed: afterFirstLine };
  if (/^Command (?:rejected|was cancelled by user before it could start)/.test(text)) return { status: "refused" };
  if (/^Command was (?:automatically )?cancelled/.test(text)) return { status: "killed", printed: afterFirstLine };

  const lines = text.trimEnd().split("\n");
  const fields: Record<string, string> = {};
  for (const name of LAST_LINES) {
    if (lines.at(-1)?.startsWith(`${name}: `)) fields[name] = lines.pop()!.slice(name.length + 2);
  }
  const printed = printedIn(lines.join("\n"));
  const ending = endingOf(fields) ?? (/^(?:Output|Command): /.test(text) ? exited(0) : { status: "unknown" });
  const pids = fields["Background PIDs"]?.match(/\d+/g);
  if (!pids || ending.exitCode !== 0 || !LONE_AMPERSAND.test(command)) return { ...ending, printed };
  return { status: "running", background: true, pids: [...pids, fields["Process Group PGID"]], printed };
}

function endingOf({ "Exit Code": code, Signal: signal }: Record<string, string>): CommandResult | undefined {
  if (/^-?\d+$/.test(code)) return exited(Number(code));
  return code !== undefined || (signal !== undefined && signal !== "0") ? { status: "killed" } : undefined;
}

/** Older releases repeat the command and its directory, and the oldest give the two streams apart. */
function printedIn(report: string): string {
  const body = report.replace(/^Command: [^]*?\n(?=Output: |Stdout: )/, "").replace(/\nError: \(none\)$/, "");
  const streams = /^Stdout: ([^]*)\nStderr: ([^]*)$/.exec(body)?.slice(1) ?? [body.replace(/^Output: /, "")];
  return streams.filter((stream) => stream !== "(empty)").join("\n");
}

/** The processes or groups that a command ends with `kill`. */
export function killedBy(command: string): string[] {
  const calls = command.matchAll(/(?:^|[;&|(\n])\s*(?:sudo )?kill +(?:-s +(\w+) |-(\w+) )?([-\d ]+)/g);
  return [...calls].filter(([, named, short]) => /^(?:SIG)?(?:TERM|KILL|INT|15|9|2)$/i.test(named ?? short ?? "TERM"))
    .flatMap((call) => call[3].match(/\d+/g) ?? []);
}

/** The jobs that `list_background_processes` shows as ended. */
export function endedInList(list: string): [pid: string, CommandResult][] {
  return list.split(/^- \[PID /m).flatMap((item): [string, CommandResult][] => {
    const pid = /^(\d+)\] EXITED: /.exec(item)?.[1];
    const [, code, signal] = /`(?: \(Exit Code: (\S+)\))?(?: \(Signal: (\S+)\))?\s*$/.exec(item) ?? [];
    const ending = endingOf(signal && signal !== "0" ? { Signal: signal } : { "Exit Code": code });
    return pid ? [[pid, ending ?? { status: "unknown" }]] : [];
  });
}
