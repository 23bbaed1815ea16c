import { asInteger, asObject, asText, type JsonObject } from "../../core/json.ts";
import { fingerprint } from "../../core/text.ts";
import { type CommandResult, commitsIn, exited, type SessionEvent } from "../events.ts";
import { shellReport } from "./shell.ts";

/** A command that went on after its call. */
export interface Job {
  call: string;
  /** The agent is still waiting for it. If it ends meanwhile, it was no job. */
  isAwaited?: boolean;
  /** Its output may name commits. */
  commits?: boolean;
  /** The length and fingerprint of its first output. Some releases repeat that at each look, and others go on. */
  opening?: [number, number];
  /** How it ended, while the rest of its output has yet to be read. */
  ending?: CommandResult;
}

/** Follows commands to their end. `jobs` has those that go on, by their shell's id, and is kept between passes. */
export class Commands {
  constructor(private readonly jobs: Record<string, Job>, private readonly emit: (event: SessionEvent) => void) {}

  /** The call that started a command has returned. */
  returned(job: Job, data: JsonObject, requested: { shell?: string; background?: boolean }): void {
    const { shell = requested.shell, isSlow, ...reported } = shellReport(resultText(data));
    const code = asInteger(asObject(data.shellExecution).exitCode);
    const hasFailed = data.success === false && reported.status === "unknown";
    const result = { ...reported, ...code !== undefined ? exited(code) : hasFailed && { status: "failed" as const } };
    if (result.status === "running" && shell) {
      this.jobs[jobName(shell)] = {
        ...job,
        isAwaited: isSlow && !requested.background,
        opening: openingOf(result.printed ?? ""),
      };
    }
    this.#report(job, result);
  }

  /** A call that reads, feeds or stops a shell has returned. */
  checked(requestedShell: string | undefined, data: JsonObject): void {
    const { shell = requestedShell, status, exitCode, printed = "" } = shellReport(resultText(data));
    const job = this.jobs[jobName(shell)];
    if (!job || data.success === false || status === "unknown") return;
    const ending = job.ending?.exitCode === undefined ? { status, exitCode } : job.ending;
    const [length, print] = job.opening ?? [];
    const continues = length !== undefined && fingerprint(printed.slice(0, length)) !== print;
    job.opening ??= openingOf(printed);
    this.#report(job, { ...ending, printed: printed || undefined }, continues);
    if (status !== "running") delete this.jobs[jobName(shell)];
  }

  notified({ type, shellId, exitCode }: JsonObject): void {
    const job = this.jobs[jobName(asText(shellId))];
    if (!job || (type !== "shell_completed" && type !== "shell_detached_completed")) return;
    const code = asInteger(exitCode);
    job.ending = code === undefined ? { status: "unknown" } : exited(code);
    this.#report(job, job.ending);
  }

  /** The turn has ended, so any command that is still running was left in the background. */
  turnEnded(): void {
    for (const job of Object.values(this.jobs)) job.isAwaited &&= job.ending !== undefined;
  }

  /** Shell ids start anew with each process. */
  restarted(): void {
    for (const shell of Object.keys(this.jobs)) delete this.jobs[shell];
  }

  #report({ call, isAwaited, commits }: Job, result: CommandResult, continues?: boolean): void {
    this.emit({
      kind: "outcome",
      call,
      ...result,
      ...isAwaited && result.exitCode !== undefined && { background: false },
      commits: commits ? commitsIn(result.printed ?? "") : undefined,
      continues,
    });
  }
}

/** What the model was told of a call, whether it succeeded or not. */
export function resultText({ result, error }: JsonObject): string {
  return asText(asObject(result).content) ?? asText(asObject(error).message) ?? "";
}

function openingOf(printed: string): Job["opening"] {
  const text = printed.trimEnd();
  return text ? [text.length, fingerprint(text)] : undefined;
}

/** The model chooses shell ids, and one such as `constructor` must not find what every object has. */
function jobName(shell: string | undefined): string {
  return `shell ${shell}`;
}
