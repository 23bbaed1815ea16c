import { type CommandResult, exited } from "../events.ts";

export const SHELL_TOOLS: Set<unknown> = new Set(["bash", "powershell", "local_shell"]);

/** What the client's last line of a shell tool's output says: of which shell, and how it stands. */
export function shellReport(output: string): CommandResult & { shell?: string } {
  const text = output.trimEnd();
  const last = text.slice(text.lastIndexOf("\n") + 1);
  if (!last.startsWith("<") || !last.endsWith(">")) return { status: "unknown" };
  const shell = /\b(?:shellId|sessionId|id): ([^\s>]+)/.exec(last)?.[1];
  const code = /with exit code (-?\d+)>$/.exec(last)?.[1];
  if (code) return { ...exited(Number(code)), shell };
  if (last.endsWith(" stopped>")) return { status: "killed", shell };
  const goesOn = /^<command .*(?:background|still running)/.test(last);
  return goesOn ? { status: "running", background: true, shell } : { status: "unknown" };
}
