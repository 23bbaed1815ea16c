import { agentOfHook } from "../agents/hook_agent.ts";
import { attempt } from "../core/failure_log.ts";
import { readAll, toText, writeAll } from "../core/files.ts";
import { parseObject } from "../core/json.ts";
import { env } from "../core/paths.ts";
import { VERSION } from "../core/version.ts";
import { auditCommand } from "../marks/audit_log.ts";

const MAX_PAYLOAD_BYTES = 64 * 1024 * 1024;

/** Handles one payload from an agent, or with `git`, a commit. Never throws. */
export async function runHook([name = "claude", ...args]: string[]): Promise<void> {
  if (env("XMARKS_IN_HOOK")) return;
  if (name === "git") {
    return await attempt("commit", async () => (await import("../handoff/git_hook.ts")).onGitHook(args));
  }
  if (name === "--version") return writeAll(Deno.stdout, `xmarks ${VERSION}\n`);
  if (["--help", "-h"].includes(name) || Deno.stdin.isTerminal()) {
    return writeAll(Deno.stdout, "Usage: xmarks-hook [AGENT] < PAYLOAD\n\nAgents run this; see xmarks setup.\n");
  }
  await attempt("hook", async () => {
    const agent = await agentOfHook(name);
    const payload = parseObject(toText(readAll(Deno.stdin, MAX_PAYLOAD_BYTES)));
    if (!payload) throw new Error(`the payload from ${name} is not a JSON object`);
    const event = agent.hooks?.decode(payload);
    if (!event) return;
    if (event.kind === "command" && !event.job) {
      // By far the most frequent event needs nothing in ~/.xmarks, and leaves saving Deno's code cache to the others.
      await attempt("audit", () => auditCommand(agent, event));
      Deno.exit(0);
    }
    await (await import("./handle.ts")).handle(agent, event);
  });
}
