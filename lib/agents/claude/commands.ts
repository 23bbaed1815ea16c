// Follows shell commands from start to end. The end of a background job comes in a later record.
import { asObject, asText, type JsonObject } from "../../core/json.ts";
import { type CommandResult, type CommandStatus, commitsIn, exited, mayCommit } from "../events.ts";
import { mayHoldErrors } from "../shared/printed_errors.ts";
import { type Context, cwdOf } from "./context.ts";
import { SAVED_OUTPUT, savedOutput } from "./saved_output.ts";
import { ending, failure, printedBy, withoutRemarks, zedEnding } from "./shell_result.ts";
import { tagText } from "./user_text.ts";

/** What must be remembered about a call until its result arrives. */
export interface ShellCall {
  commits: boolean;
  background: boolean;
}

interface Job {
  task: string;
  call: string;
  ending?: CommandStatus;
}

interface State {
  jobs: Job[];
  /** The `!` command whose output is still to come. */
  typed?: string;
}

const ENDED_JOBS_REMEMBERED = 20;
const JOB_ENDINGS = new Map<string, CommandStatus>([
  ["completed", "completed"],
  ["failed", "failed"],
  ["killed", "killed"],
  ["stopped", "killed"],
]);

export class Commands {
  readonly #state: State;

  constructor(private readonly context: Context) {
    this.#state = context.memory<State>("commands", { jobs: [] });
  }

  start(record: JsonObject, call: string, tool: string, command: string, input: JsonObject): ShellCall {
    const { time, key, position } = this.context.observe(record);
    const background = input.run_in_background === true || tool === "Monitor";
    this.context.reading.emit({
      kind: "command",
      time,
      key: key + call,
      position,
      call,
      command,
      cwd: cwdOf(record),
      by: this.context.isSubagent(record) ? "subagent" : "agent",
      background,
      notPosix: tool === "PowerShell" || undefined,
      status: "running",
    });
    return { commits: mayCommit(command), background };
  }

  result(record: JsonObject, call: string, started: ShellCall, text: string, isError: boolean): void {
    const { reading } = this.context;
    const commits = started.commits ? commitsIn(text) : undefined;
    if (isError) return this.report(call, { ...failure(record, text), commits });

    const details = asObject(record.toolUseResult);
    const task = asText(details.backgroundTaskId) ?? asText(details.taskId) ??
      (started.background ? /(?:in background with ID:|^Monitor started \(task) ([\w-]+)/i.exec(text)?.[1] : undefined);
    if (task) {
      this.#state.jobs.push({ task, call });
      const output = asText(details.backgroundOutputPath) ?? /being written to: (.+?\.output)/.exec(text)?.[1];
      return this.report(call, { status: "running", background: true, output, printed: asText(details.stdout) });
    }
    if (started.background) return this.report(call, { status: "running" });
    const result = ending(details, text);
    const isWanted = reading.wantsDetails || result.exitCode !== 0 || text.startsWith(SAVED_OUTPUT) ||
      mayHoldErrors(text);
    this.report(call, { ...result, commits, printed: isWanted ? printedBy(reading, record, text) : undefined });
  }

  report(call: string, result: CommandResult & { continues?: boolean }): void {
    this.context.reading.emit({ kind: "outcome", call, ...result });
  }

  /** A command that the user typed after `!`. */
  typed(record: JsonObject, command: string): void {
    const stamp = this.context.observe(record);
    const call = this.#state.typed = asText(record.uuid) ?? stamp.key;
    const cwd = cwdOf(record);
    this.context.reading.emit({ kind: "command", ...stamp, call, command, cwd, by: "user", status: "unknown" });
  }

  typedOutput(text: string): void {
    const call = this.#state.typed;
    if (!call) return;
    this.#state.typed = undefined;
    const streams = ["bash-stdout", "bash-stderr"].map((tag) => tagText(text, tag) ?? "").map((stream) =>
      savedOutput(this.context.reading, stream) ?? withoutRemarks(unescaped(stream))
    );
    const code = /<bash-exit-code>(-?\d+)</.exec(text)?.[1];
    const printed = streams.filter(Boolean).join("\n");
    this.report(call, { ...code ? exited(Number(code)) : { status: "unknown" }, printed });
  }

  /** Handles the client's notice that jobs have ended. */
  notification(text: string): void {
    const status = JOB_ENDINGS.get(tagText(text, "status") ?? "");
    if (!status) return;
    const code = /exit(?: code)? (-?\d+)\)?\.?$/.exec(tagText(text, "summary") ?? "")?.[1];
    const exitCode = code ? Number(code) : status === "completed" ? 0 : undefined;
    for (const [, task] of text.matchAll(/<(?:task|shell)-id>([^<]+)</g)) {
      this.#end(task, { status, exitCode, output: tagText(text, "output-file") });
    }
  }

  stopped(task: string): void {
    this.#end(task, { status: "killed" });
  }

  /** Handles the answer to the agent's check on a job. Older releases answer with only the output that is new. */
  polled(task: string, text: string): void {
    const job = this.#state.jobs.findLast((job) => job.task === task);
    if (!job) return;
    const inZed = zedEnding(text);
    if (inZed) return this.#end(task, inZed);
    const head = text.split(/<(?:output|stdout|stderr)>/, 1)[0];
    const code = /<exit_code>(-?\d+)</.exec(head)?.[1];
    const status = JOB_ENDINGS.get(tagText(head, "status") ?? "");
    if (status) this.#end(task, code && status !== "killed" ? exited(Number(code)) : { status });
    const printed = ["output", "stdout", "stderr"].flatMap((tag) => tagText(text, tag)?.replace(/^\n/, "") ?? [])
      .join("");
    const continues = !head.includes("<retrieval_status>");
    if (printed) this.report(job.call, { status: job.ending ?? "running", printed, continues });
  }

  /**
   * Only the first report of a job's end counts, since a resumed session reports all jobs it lost track of as stopped.
   */
  #end(task: string, result: CommandResult): void {
    const { jobs } = this.#state;
    const job = jobs.findLast((job) => job.task === task);
    if (!job || job.ending) return;
    job.ending = result.status;
    this.report(job.call, result);
    const ended = jobs.filter((job) => job.ending);
    if (ended.length > ENDED_JOBS_REMEMBERED) jobs.splice(jobs.indexOf(ended[0]), 1);
  }
}

function unescaped(text: string): string {
  return text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
}
