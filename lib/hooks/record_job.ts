import type { Agent } from "../agents/agent.ts";
import type { HookEvent } from "../agents/hook_event.ts";
import { maskSecrets } from "../core/secrets/mask.ts";
import { formatLocal, formatSeconds } from "../core/time.ts";
import { appendJob } from "../marks/jobs.ts";
import { isFiltered } from "../store/command_filter.ts";

/** Adds a command that went into the background to jobs.jsonl. */
export async function recordJob(agent: Agent, event: HookEvent & { kind: "command" }): Promise<void> {
  const { job, command, description } = event;
  if (!job || await isFiltered(command)) return;
  await appendJob({
    date: formatLocal(Date.now()),
    session_id: event.session,
    dir: event.cwd,
    home: event.home,
    command: maskSecrets(command),
    description: description ? maskSecrets(description) : null,
    task_id: job.taskId ?? null,
    tool: agent.name,
    ts: formatSeconds(Date.now()),
    tool_use_id: event.call,
    by: event.by,
    output: job.output,
  });
}
