import type { Agent } from "../agents/agent.ts";
import type { HookEvent } from "../agents/hook_event.ts";
import { AGENTS } from "../agents/registry.ts";
import type { Context } from "../core/context.ts";
import { attempt, logFailure } from "../core/failure_log.ts";
import { maskSecrets } from "../core/secrets/mask.ts";
import { Settings } from "../core/settings.ts";
import { formatLocal, formatSeconds } from "../core/time.ts";
import { upgradeEarlierFiles } from "../legacy/earlier_xmarks.ts";
import { appendAuditRecord } from "../marks/audit_log.ts";
import { appendJob } from "../marks/jobs.ts";
import { hiddenCommands } from "../store/command_filter.ts";

type CommandEvent = HookEvent & { kind: "command" };

/** Adds a command to the audit log, and one that went into the background also to jobs.jsonl. */
export async function recordCommand(agent: Agent, event: CommandEvent): Promise<void> {
  const warn = (message: string): void => logFailure("warning", message);
  const context = { settings: new Settings(AGENTS.map(({ name }) => name), warn), warn };
  if ((await hiddenCommands(context))?.([event.command])[0]) return;
  if (event.job) await attempt("job", () => recordJob(context, agent, event));
  await attempt(
    "audit",
    () => appendAuditRecord({ ...event, time: Date.now(), tool: agent.name, background: event.job !== undefined }),
  );
}

async function recordJob(context: Context, agent: Agent, event: CommandEvent): Promise<void> {
  await attempt("upgrade", () => upgradeEarlierFiles(context));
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
