import { type CommandResult, exited } from "../events.ts";

export const SHELL_TOOLS: Set<unknown> = new Set(["bash", "powershell", "local_shell"]);

export interface ShellReport extends CommandResult {
  shell?: string;
  /** Nobody sent it to the background: it only took longer than the call waited. */
  isSlow?: boolean;
}

/** A shell tool's result: what was printed, and from the client's last line, in which shell and how it stands. */
export function shellReport(output: string): ShellReport {
  const text = output.trimEnd();
  const lastStart = text.lastIndexOf("<");
  const last = text.endsWith(">") ? text.slice(lastStart) : "";
  const report = {
    shell: /\b(?:shellId|sessionId|id): ([^\s>]+)/.exec(last)?.[1],
    printed: text.slice(0, lastStart),
  };
  const code = /with exit code (-?\d+)>$/.exec(last)?.[1];
  if (code) return { ...report, ...exited(Number(code)) };
  if (/^<command .* stopped>$/.test(last)) return { ...report, status: "killed" };
  if (!/^<command .*(?:background|still running)/.test(last)) return { status: "unknown", printed: text };
  return { ...report, status: "running", background: true, isSlow: last.includes("still running") };
}
