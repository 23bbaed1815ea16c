import { asText, type JsonObject } from "../../core/json.ts";
import { absolute } from "../../core/paths.ts";
import { quotePosix } from "../../core/quote.ts";

export interface ShellCall {
  command: string;
  workdir?: string;
  /** The shell that the call names, if it does. */
  shell?: string;
  /** It needs the user's approval to run. */
  asksApproval?: boolean;
}

const SHELL_TOOLS = new Set([
  "exec_command",
  "shell",
  "shell_command",
  "local_shell",
  "container.exec",
  "unified_exec",
]);
const POSIX_SHELL = /(?:^|[\\/])(?:ba|z|da|a|k)?sh(?:\.exe)?$/i;
const OTHER_SHELL = /(?:^|[\\/])(?:fish|nu|pwsh|powershell|cmd)(?:\.exe)?$/i;

/** Whether a shell runs POSIX commands. If none is named, a Windows `dir` means PowerShell. */
export function isPosixShell(shell: string | undefined, dir: string | undefined): boolean {
  return shell ? !OTHER_SHELL.test(shell) : !/^(?:[A-Za-z]:[\\/]|\\\\)/.test(dir ?? "");
}

/** The command as a person would type it: the script of `bash -lc SCRIPT`, else the quoted words. */
export function commandOf(command: unknown): ShellCall | undefined {
  if (!Array.isArray(command)) return asText(command) ? { command: command as string } : undefined;
  const argv = command.map(String);
  const [program = ""] = argv;
  // The first releases passed a patch as an argument.
  if (/^apply_?patch$/.test(program)) return { command: `apply_patch <<'EOF'\n${argv[1]?.trim()}\nEOF` };
  const shell = POSIX_SHELL.test(program) || OTHER_SHELL.test(program) ? program : undefined;
  const hasScript = shell && /^(?:-\w*c|-Command|\/c)$/i.test(argv.at(-2) ?? "");
  const text = hasScript ? argv.at(-1) : argv.map(quotePosix).join(" ");
  return text ? { command: text, shell } : undefined;
}

export function isShellTool(name: string): boolean {
  return SHELL_TOOLS.has(name);
}

/** What the arguments of any of the shell tools ask for. */
export function shellCallOf(args: JsonObject): ShellCall | undefined {
  const call = commandOf(args.cmd ?? args.command ?? args.input);
  if (!call) return undefined;
  call.shell ??= asText(args.shell);
  call.workdir = asText(args.workdir ?? args.working_directory);
  call.asksApproval = args.sandbox_permissions === "require_escalated" || args.with_escalated_permissions === true;
  return call;
}

/** A path or `file:` URL from a record, as an absolute path. */
export function pathFrom(location: string, cwd: string | undefined): string {
  const path = location.startsWith("file://") ? pathOfUrl(location) : location;
  return absolute(path, cwd ?? "/");
}

function pathOfUrl(url: string): string {
  const path = url.replace(/^file:\/\/[^/]*(?:\/(?=[A-Za-z]:))?/, "");
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}
