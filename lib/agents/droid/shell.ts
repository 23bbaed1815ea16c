import { type CommandResult, exited } from "../events.ts";

export const SHELL_TOOL: string = "Execute";

export interface ShellReport extends CommandResult {
  /** The process of a command that goes on in the background. */
  pid?: string;
}

const EXIT_LINE = /^\n\n\[Process exited with code (-?\d+)\]\s*$/;
const SAVED_LINE = /^\n\nFull command output saved to: .*$/;
const NO_OUTPUT = /^Command (?:completed successfully|terminated early due to SIGPIPE.*)$/;
const FAILURE = /^(?:Error: )?Command (?:failed \(exit code: (-?\d+)\)|not found\.|not executable\.).*\n?/;
const STOPPED = new RegExp(
  String.raw`^(?:Error: )?Command (?:terminated by signal: |was auto-stopped |timed out after \d+ seconds\.)` +
    String.raw`.*\n*(?:Partial output before timeout:\n)?`,
);
/** A refusal at the permission prompt has the same words, without `Error: `. */
const INTERRUPTED = /^Error: Tool execution (?:cancelled by user|was (?:interrupted|cancelled))/;
const BACKGROUND = /^Background process (started|completed) \(PID: (\w+)\)\nCommand: /;
const ENDED_AT_ONCE = /^Error: Failed to start background process: .* exited immediately \(code: (\d+)?/;

/** How a command went, from what the model was told. Only later releases add a line with the exit code. */
export function shellReport(result: string, isError: boolean): ShellReport {
  const [rest, exitLine] = withoutLastLine(result, EXIT_LINE);
  const [text] = withoutLastLine(rest, SAVED_LINE);
  const stated = exitLine ? exited(Number(exitLine[1])) : undefined;
  if (stated && !isError) return { ...stated, printed: NO_OUTPUT.test(text) ? "" : text };

  const stopped = STOPPED.exec(text);
  if (stopped) return { ...stated, status: "killed", printed: text.slice(stopped[0].length) };
  const failure = FAILURE.exec(text);
  if (failure || stated) {
    const ending = stated ?? (failure?.[1] ? exited(Number(failure[1])) : { status: "failed" as const });
    return { ...ending, printed: text.slice(failure?.[0].length) };
  }
  if (INTERRUPTED.test(text)) return { status: "killed" };
  // A hook or a policy refuses in its own words, so an error without any sign of a run is a refusal.
  return backgroundReport(text) ??
    (isError ? { status: "refused" } : { status: "completed", printed: NO_OUTPUT.test(text) ? "" : text });
}

/** Takes off a last line that follows an empty one, if it matches. */
function withoutLastLine(text: string, line: RegExp): [rest: string, match: RegExpExecArray | null] {
  const start = text.lastIndexOf("\n\n", text.length - 3);
  const match = start < 0 ? null : line.exec(text.slice(start));
  return [match ? text.slice(0, start) : text, match];
}

function backgroundReport(text: string): ShellReport | undefined {
  const [started, ended] = [BACKGROUND.exec(text), ENDED_AT_ONCE.exec(text)];
  if (!started && !ended) return undefined;
  const job = { background: true, output: /^[^]*\nOutput: (.+)/.exec(text)?.[1] };
  if (started?.[1] === "started") return { ...job, status: "running", pid: started[2] };
  return { ...job, ...started ? exited(0) : ended?.[1] ? exited(Number(ended[1])) : { status: "killed" } };
}

/** The processes that a command surely ended, if it succeeded. Droid tells the agent to stop its jobs this way. */
export function killedBy(command: string): string[] {
  return /^kill (?:-(?:9|15|2|(?:SIG)?(?:KILL|TERM|INT)) )?(\d[\d ]*)(?:&&[^;|\n]*)?$/.exec(command)?.[1].trim()
    .split(/ +/) ?? [];
}
