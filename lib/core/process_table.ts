import { namesIn, readText, statOf } from "./files.ts";
import { basename, isWindows } from "./paths.ts";
import { isRunning, outputOf } from "./processes.ts";

export interface ProcessInfo {
  pid: number;
  parent: number;
  name: string;
  hasTerminal: boolean;
  /** Milliseconds since the epoch. Outside Linux it may be a second early, and on Windows it is 0. */
  started: number;
  /** On Linux, the exact start, which no change of the clock affects. */
  startTicks?: string;
}

const MILLISECONDS_PER_TICK = 10;
/** A process's start time may be off by this many milliseconds, since the clock may have been set in the meantime. */
const CLOCK_SLACK = 5000;

/** This machine's processes. It remembers what it has read, so it is made anew for each request. */
export class ProcessTable {
  readonly #isLinux = Deno.build.os === "linux";
  #listed?: ProcessInfo[];
  #locks?: { pid: number; inode: number }[];
  #booted?: number;
  #machine?: string;

  /** Undefined for a process that has ended. */
  get(pid: number): ProcessInfo | undefined {
    if (isWindows) return isRunning(pid) ? { pid, parent: 0, name: "", hasTerminal: false, started: 0 } : undefined;
    if (!this.#isLinux) return isRunning(pid) ? this.#all().find((each) => each.pid === pid) : undefined;
    const [, name, rest] = /\((.*)\) (.*)/s.exec(procText(`${pid}/stat`)) ?? [];
    const fields = rest?.split(" ");
    if (!fields || fields[0] === "Z") return undefined;
    this.#booted ??= Date.now() - parseFloat(procText("uptime")) * 1000;
    const started = this.#booted + Number(fields[19]) * MILLISECONDS_PER_TICK;
    return { pid, name, parent: Number(fields[1]), hasTerminal: fields[4] !== "0", started, startTicks: fields[19] };
  }

  /**
   * Whether a process still runs, and its pid has not been reused. Pass its `startTicks` if they are known, or else a
   * `time` at which it was running.
   */
  stillRuns(pid: number, { startTicks, time = Infinity }: { startTicks?: string; time?: number }): boolean {
    const found = this.get(pid);
    if (!found) return false;
    return startTicks && found.startTicks ? found.startTicks === startTicks : found.started <= time + CLOCK_SLACK;
  }

  /** The process, its parent, and so on. */
  lineOf(pid: number): ProcessInfo[] {
    const found = pid > 0 ? this.get(pid) : undefined;
    return found ? [found, ...this.lineOf(found.parent)] : [];
  }

  childrenOf(pid: number): ProcessInfo[] {
    if (!this.#isLinux) return this.#all().filter(({ parent }) => parent === pid);
    const pids = statOf(`/proc/${pid}/task/${pid}/children`)
      ? namesIn(`/proc/${pid}/task`).flatMap((thread) => procText(`${pid}/task/${thread}/children`).match(/\d+/g) ?? [])
      : namesIn("/proc").filter((name) => /^\d/.test(name));
    return pids.flatMap((child) => this.get(Number(child)) ?? []).filter(({ parent }) => parent === pid);
  }

  /**
   * Which process holds a lock on which file. Undefined outside Linux. Reading this list disturbs nobody, whereas
   * testing a lock by taking it could block the agent.
   */
  locks(): { pid: number; inode: number }[] | undefined {
    if (!this.#isLinux) return undefined;
    return this.#locks ??= Array.from(
      procText("locks").matchAll(/^\d+: \w+ +\w+ +\w+ +(-?\d+) \w+:\w+:(\d+) /gm),
      ([, pid, inode]) => ({ pid: Number(pid), inode: Number(inode) }),
    );
  }

  /** Names the machine or container that these pids belong to, in the form that Claude Code uses. */
  get machine(): string {
    return this.#machine ??= this.#isLinux
      ? `linux:${readText("/etc/machine-id")?.trim() ?? ""}:${procLink("self/ns/pid")}`
      : Deno.build.os;
  }

  argumentsOf(pid: number): string[] {
    return this.#isLinux ? procText(`${pid}/cmdline`).split("\0") : column(pid, "ww", "command").split(" ");
  }

  /** A variable as it was when the process started. */
  variableOf(pid: number, name: string): string | undefined {
    const entries = this.#isLinux
      ? procText(`${pid}/environ`).split("\0")
      : column(pid, "eww", "command").split(/ (?=\w+=)/);
    return entries.findLast((entry) => entry.startsWith(`${name}=`))?.slice(name.length + 1);
  }

  /** Known only on Linux. */
  directoryOf(pid: number): string | undefined {
    return procLink(`${pid}/cwd`);
  }

  /** Such as `/dev/pts/3`. */
  terminalOf(pid: number): string | undefined {
    if (!this.get(pid)?.hasTerminal) return undefined;
    if (!this.#isLinux) return `/dev/${column(pid, "ww", "tty")}`;
    return [0, 1, 2].map((stream) => procLink(`${pid}/fd/${stream}`)).find((path) =>
      /^\/dev\/(pts|tty)/.test(path ?? "")
    );
  }

  #all(): ProcessInfo[] {
    const columns = ["pid", "ppid", "tty", "etime", "comm"].flatMap((name) => ["-o", `${name}=`]);
    return this.#listed ??= Array.from(
      (outputOf("ps", ["-A", ...columns]) ?? "").matchAll(/^ *(\d+) +(\d+) +(\S+) +(\S+) +(.*)$/gm),
      ([, pid, parent, terminal, elapsed, program]) => ({
        pid: Number(pid),
        parent: Number(parent),
        name: basename(program),
        hasTerminal: !terminal.startsWith("?"),
        started: startBefore(elapsed),
      }),
    );
  }
}

/** The earliest start that fits what `ps` gives as `etime`: `[[DAYS-]HOURS:]MINUTES:SECONDS`. */
export function startBefore(elapsed: string): number {
  const [seconds, minutes, hours = 0, days = 0] = elapsed.split(/[-:]/).map(Number).reverse();
  return Date.now() - (((days * 24 + hours) * 60 + minutes) * 60 + seconds + 1) * 1000;
}

function column(pid: number, flags: string, name: string): string {
  return outputOf("ps", [flags, "-o", `${name}=`, "-p", String(pid)])?.trim() ?? "";
}

/** Empty if the process has ended, even while it is read, or is another user's. */
function procText(path: string): string {
  try {
    return Deno.readTextFileSync(`/proc/${path}`);
  } catch {
    return "";
  }
}

function procLink(path: string): string | undefined {
  try {
    return Deno.readLinkSync(`/proc/${path}`);
  } catch {
    return undefined;
  }
}
