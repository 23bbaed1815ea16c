import type { Agent } from "../agents/agent.ts";
import type { HookEvent } from "../agents/hook_event.ts";
import { startBackgroundJob } from "../core/detach.ts";
import { attempt } from "../core/failure_log.ts";
import { writeAll } from "../core/files.ts";
import { upgradeEarlierFiles } from "../legacy/earlier_xmarks.ts";
import { auditCommand } from "../marks/audit_log.ts";
import { noteSighting } from "../marks/hook_times.ts";
import { recordJob } from "./record_job.ts";
import { recordEnd, recordPrompt, recordStart } from "./record_session.ts";

export async function handle(agent: Agent, event: HookEvent): Promise<void> {
  await attempt("upgrade", upgradeEarlierFiles);
  switch (event.kind) {
    case "command":
      await attempt("job", () => recordJob(agent, event));
      return await attempt("audit", () => auditCommand(agent, event));
    case "prompt":
      await attempt("prompt", () => recordPrompt(agent, event));
      break;
    case "start":
      await attempt("start", () => recordStart(agent, event));
      if (event.fresh) await attempt("brief", () => injectBrief(agent, event));
      startBackgroundJob("start", event.session);
      break;
    case "end":
      await attempt("end", () => recordEnd(agent, event));
      startBackgroundJob("end", event.session);
  }
  noteSighting(event.home);
}

async function injectBrief(agent: Agent, event: HookEvent): Promise<void> {
  const brief = await (await import("./session_brief.ts")).briefForNewSession(event);
  if (brief) writeAll(Deno.stdout, `${agent.hooks!.inject(brief)}\n`);
}
