import { unlessForbidden } from "./errors.ts";
import { readText, statOf, toText } from "./files.ts";
import { absolute, env, isAbsolute, isWindows } from "./paths.ts";

/** The path of a program on PATH. Relative entries are skipped, since they would run files of the current project. */
export function findProgram(name: string): string | undefined {
  const endings = isWindows ? [".exe", ".cmd"] : [""];
  const folders = env("PATH")?.split(isWindows ? ";" : ":").filter((path) => isAbsolute(path) || path.startsWith("~/"))
    .map((path) => absolute(path));
  return folders?.flatMap((folder) => endings.map((ending) => `${folder}/${name}${ending}`)).find((path) => {
    const info = statOf(path);
    return info?.isFile && (isWindows || (info.mode ?? 0) & 0o111);
  });
}

/** What a program prints, or undefined when it fails or is not installed. */
export function outputOf(program: string, args: string[], cwd?: string): string | undefined {
  try {
    const result = new Deno.Command(program, { args, cwd, stdin: "null", stderr: "null" }).outputSync();
    return result.success ? toText(result.stdout) : undefined;
  } catch {
    return undefined;
  }
}

/** True when the process exists. On Linux, `startTicks` also tells it from a later one with the same number. */
export function isRunning(pid: number, startTicks?: string): boolean {
  if (isWindows) return outputOf("tasklist", ["/NH", "/FI", `PID eq ${pid}`])?.includes(` ${pid} `) ?? false;
  try {
    if (Deno.build.os !== "linux") {
      // Signal 0 only asks. It also fails for another user's process, which cannot be one of our sessions.
      Deno.kill(pid, 0);
      return pid > 0;
    }
    const fields = readText(`/proc/${pid}/stat`)?.replace(/^.*\) /s, "").split(" ");
    return fields !== undefined && fields[0] !== "Z" && (startTicks === undefined || fields[19] === startTicks);
  } catch {
    return false;
  }
}

/** Ends a process that we started, and what it started: clients are often wrappers around the real program. */
export function killTree(pid: number): void {
  if (isWindows) return void outputOf("taskkill", ["/F", "/T", "/PID", String(pid)]);
  const children = outputOf("pgrep", ["-P", String(pid)])?.split("\n").filter(Boolean) ?? [];
  try {
    Deno.kill(pid, "SIGKILL");
  } catch {
    // It has just ended by itself.
  }
  for (const child of children) killTree(Number(child));
}

/** Writes `text` to a child's stdin. If the child exits before reading it all, its exit status reports the failure. */
export function feedInput(child: Deno.ChildProcess, text: string): Promise<void> {
  return new Blob([text]).stream().pipeTo(child.stdin).catch(() => {});
}

/** How one of the user's processes was started: its arguments, the names of its variables and, on Linux, their values. */
export function startOf(pid: number): { argv: string[]; variables: string[]; values: Record<string, string> } {
  if (!pid || isWindows) return { argv: [], variables: [], values: {} };
  const [argv, environment] = Deno.build.os === "linux"
    ? ["cmdline", "environ"].map((name) => unlessForbidden(() => readText(`/proc/${pid}/${name}`))?.split("\0") ?? [])
    : ["ww", "eww"].map((flags) => outputOf("ps", [flags, "-o", "command=", "-p", String(pid)])?.split(/\s/) ?? []);
  const entries = environment.map((entry) => /^(\w+)=(.+)/s.exec(entry)?.slice(1)).filter((entry) =>
    entry !== undefined
  );
  const values = Deno.build.os === "linux" ? Object.fromEntries(entries) : {};
  return { argv, variables: entries.map(([name]) => name), values };
}
