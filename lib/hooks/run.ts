import type { Agent } from "../agents/agent.ts";
import type { HookEvent } from "../agents/hook_event.ts";
import { requireAgent } from "../agents/registry.ts";
import { startBackgroundJob } from "../detach.ts";
import { attempt } from "../failure_log.ts";
import { readAll, toText, writeAll } from "../files.ts";
import { auditCommand } from "../history/audit_log.ts";
import { parseObject } from "../json.ts";
import { noteSighting } from "../marks/sightings.ts";
import { upgradeEarlierFiles } from "../marks/upgrade.ts";
import { env } from "../paths.ts";
import { recordJob } from "./record_job.ts";
import { recordEnd, recordPrompt, recordStart } from "./record_session.ts";

const MAX_PAYLOAD_BYTES = 64 * 1024 * 1024;

/** Handles one payload from an agent, or with `git`, a commit. Never throws. */
export async function runHook([name = "claude", ...args]: string[]): Promise<void> {
  if (env("XMARKS_IN_HOOK")) return;
  if (name === "git") {
    return await attempt("commit", async () => (await import("../handoff/git_hook.ts")).onGitHook(args));
  }
  if (["--help", "-h"].includes(name) || Deno.stdin.isTerminal()) {
    return writeAll(Deno.stdout, "Usage: xmarks-hook [AGENT] < PAYLOAD\n\nAgents run this; see xmarks setup.\n");
  }
  await attempt("hook", async () => {
    const agent = requireAgent(name);
    const payload = parseObject(toText(readAll(Deno.stdin, MAX_PAYLOAD_BYTES)));
    if (!payload) throw new Error(`the payload from ${name} is not a JSON object`);
    const event = agent.hooks?.decode(payload, args);
    if (!event) return;
    await attempt("upgrade", upgradeEarlierFiles);
    await handle(agent, event);
  });
}

async function handle(agent: Agent, event: HookEvent): Promise<void> {
  switch (event.kind) {
    case "command":
      await attempt("job", () => recordJob(agent, event));
      return await attempt("audit", () => auditCommand(agent, event));
    case "prompt":
      await attempt("prompt", () => recordPrompt(agent, event));
      break;
    case "start":
      await attempt("start", () => recordStart(event));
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
