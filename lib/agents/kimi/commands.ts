import { asInteger, asText, type JsonObject } from "../../core/json.ts";
import { type CommandResult, commitsIn, exited } from "../events.ts";
import { outputInFile } from "../shared/output_file.ts";
import type { Reading } from "../source.ts";
import { taskLog } from "./layout.ts";
import { notifiedOutput, shellReport } from "./shell.ts";

/** A command whose end has yet to be read. */
export interface Run {
  call: string;
  /** Its output may name commits. */
  commits?: boolean;
  /** The agent did not ask to run it in the background. If it ends within the same turn, it does not count as a job. */
  isAwaited?: boolean;
  /** How a job ended. Its output comes in a later record, if at all. */
  ending?: CommandResult;
}

/** Follows commands to their end. `jobs` has those that went on, by their task's id, and is kept between passes. */
export class Commands {
  /** False if the end of the turn would change nothing. */
  awaitsJob: boolean = true;

  constructor(private readonly reading: Reading, private readonly jobs: Record<string, Run>) {}

  /** The call that started a command has returned. Kimi times only the calls that it carried out. */
  returned(run: Run, text: string, { isError, durationMs }: JsonObject): void {
    const { task, ...result } = shellReport(text, isError === true);
    if (task && result.status === "running") return this.wentOn(run, task, result.printed);
    // A hook that blocks a call gives a reason in its own words.
    const isBlocked = result.status === "unknown" && durationMs === undefined && !/interrupt|abort/i.test(text);
    this.#report(run, isBlocked ? { status: "refused" } : result, task);
  }

  wentOn(run: Run, task: string, printed?: string): void {
    this.jobs[jobName(task)] = run;
    this.awaitsJob = true;
    const output = taskLog(this.reading.entry.path, task);
    this.#report(run, { status: "running", background: true, output, printed }, task);
  }

  ended({ taskId, status, exitCode }: JsonObject): void {
    const job = this.jobs[jobName(taskId)];
    if (!job) return;
    job.ending = endingOf(status, asInteger(exitCode));
    this.#report(job, job.ending, asText(taskId));
  }

  /** The model was told of a job's end. Older releases record it nowhere else, and give no exit code. */
  notified({ taskId, status }: JsonObject, text: string): void {
    const job = this.jobs[jobName(taskId)];
    if (!job) return;
    this.#report(job, { ...job.ending ?? endingOf(status), printed: notifiedOutput(text) }, asText(taskId));
    delete this.jobs[jobName(taskId)];
  }

  /** The turn has ended, so any command that is still running was left in the background. */
  turnEnded(): void {
    for (const job of Object.values(this.jobs)) job.isAwaited &&= job.ending !== undefined;
    this.awaitsJob = false;
  }

  #report({ call, commits, isAwaited }: Run, result: CommandResult, task: string | undefined): void {
    const { emit, entry, wantsDetails } = this.reading;
    // The transcript has none of a job's output if that is long, so the errors of one that failed come from its log.
    const readsLog = wantsDetails || (result.status === "failed" && result.printed === undefined);
    const printed = (task && readsLog && outputInFile(taskLog(entry.path, task))) || result.printed;
    emit({
      kind: "outcome",
      call,
      ...result,
      ...isAwaited && result.exitCode !== undefined && { background: false },
      printed,
      commits: commits ? commitsIn(printed ?? "") : undefined,
    });
  }
}

/** A job is `lost` if Kimi ended without seeing its end. */
function endingOf(status: unknown, exitCode?: number): CommandResult {
  if (status === "killed" || status === "timed_out") return { status: "killed" };
  if (status === "completed") return exited(0);
  if (status !== "failed") return { status: "unknown" };
  return exitCode ? exited(exitCode) : { status: "failed" };
}

/** An id such as `constructor` must not find what every object has. */
function jobName(task: unknown): string {
  return `task ${task}`;
}
