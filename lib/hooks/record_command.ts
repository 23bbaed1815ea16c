import type { Agent } from "../agents/agent.ts";
import type { HookEvent } from "../agents/hook_event.ts";
import { attempt } from "../core/failure_log.ts";
import { maskSecrets } from "../core/secrets/mask.ts";
import { formatLocal, formatSeconds } from "../core/time.ts";
import { appendAuditRecord } from "../marks/audit_log.ts";
import { appendJob } from "../marks/jobs.ts";
import type { Store } from "../store/store.ts";

type CommandEvent = HookEvent & { kind: "command" };

/** Adds a command to the audit log, and one that went into the background also to jobs.jsonl. */
export async function recordCommand(store: Store, agent: Agent, event: CommandEvent): Promise<void> {
  if (await store.isFiltered(event.command)) return;
  if (event.job) await attempt("job", () => store.upgrade().then(() => recordJob(agent, event)));
  await attempt(
    "audit",
    () => appendAuditRecord({ ...event, time: Date.now(), tool: agent.name, background: event.job !== undefined }),
  );
}

async function recordJob(agent: Agent, event: CommandEvent): Promise<void> {
  const { job = {}, command, description } = event;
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
