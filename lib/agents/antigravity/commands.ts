import { asObject, asText } from "../../core/json.ts";
import { type CommandResult, commitsIn, exited, type SessionEvent } from "../events.ts";

/** A command that outlasted its call. `isAwaited` holds until the user speaks again. */
export type Tasks = Record<string, { call: string; isAwaited: boolean }>;

const ENDING =
  /^\s*The command (?:completed successfully|(?:failed with exit code:|exited with code) (-?\d+))\.?[ \t]*(?:\n|$)/;
const TIMES = /^(?:(?:Created|Completed) At: .*\n)+/;

/** The result of a step without the times that begin it. */
export function resultText(content: string): string {
  return content.replace(TIMES, "");
}

/** Follows commands to their end. `tasks` is kept between passes. */
export class Commands {
  constructor(private readonly tasks: Tasks, private readonly emit: (event: SessionEvent) => void) {}

  returned(call: string, result: string): void {
    const task = /^\s*Tool is running as a background task with task id: (\S+)/.exec(result)?.[1];
    if (task) this.tasks[taskName(task)] = { call, isAwaited: true };
    const isRefused = /^\s*(?:Encountered error.*)?(?:user (?:denied|rejected)|permission denied for)/i.test(result);
    const news: CommandResult | undefined = task
      ? { status: "running", background: true }
      : endingIn(result) ?? (isRefused ? { status: "refused" } : undefined);
    if (news) this.emit({ kind: "outcome", call, ...news });
  }

  /** A task that ends by itself before the user speaks again was waited for, and so was no job. */
  notified(message: string): void {
    const [, id, result] = /Task id "([^"]+)" finished with result:([^]*?)(?:<\/SYSTEM_MESSAGE>|$)/.exec(message) ?? [];
    const task = id && this.tasks[taskName(id)];
    if (task) this.#end(id, { ...endingIn(result) ?? { status: "unknown" }, background: !task.isAwaited });
  }

  /** The agent has called `manage_task`. */
  managed(action: unknown, id: unknown): void {
    if (action === "kill") this.#end(asText(id) ?? "", { status: "killed" });
  }

  userSpoke(): void {
    for (const task of Object.values(this.tasks)) task.isAwaited = false;
  }

  #end(id: string, result: CommandResult): void {
    const call = asText(asObject(this.tasks[taskName(id)]).call);
    delete this.tasks[taskName(id)];
    if (call) this.emit({ kind: "outcome", call, ...result });
  }
}

/** An id is `CONVERSATION/task-N`, and may be given without its first part. */
function taskName(id: string): string {
  return `task ${id.slice(id.lastIndexOf("/") + 1)}`;
}

function endingIn(result: string): CommandResult | undefined {
  const [heading, code = "0"] = ENDING.exec(result) ?? [];
  if (!heading) return undefined;
  const printed = result.slice(heading.length).replace(/^\t*(?:Output|Stdout|Stderr):\n\t*/gm, "").trimEnd();
  return { ...exited(Number(code)), printed, commits: commitsIn(printed) };
}
