import { loadAgent, requireAgent } from "../agents/registry.ts";
import { attempt } from "../core/failure_log.ts";
import { readAll, toText, writeAll } from "../core/files.ts";
import { parseObject } from "../core/json.ts";
import { env } from "../core/paths.ts";
import { VERSION } from "../core/version.ts";
import { recordCommand } from "./record_command.ts";

const MAX_PAYLOAD_BYTES = 64 * 1024 * 1024;
const CODEX_ROLLOUT = /[\\/]rollout-[^\\/]*\.jsonl(?:\.zst)?$/;

/** Handles one payload from an agent, or with `git`, a commit. Never throws. */
export async function runHook([name = "", ...args]: string[]): Promise<void> {
  if (env("XMARKS_IN_HOOK")) return;
  if (name === "git") {
    return await attempt("commit", async () => (await import("lib/handoff/git_hook.ts")).onGitHook(args));
  }
  if (name === "--version") return writeAll(Deno.stdout, `xmarks ${VERSION}\n`);
  if (["--help", "-h"].includes(name) || Deno.stdin.isTerminal()) {
    return writeAll(Deno.stdout, "Usage: xmarks-hook [AGENT] < PAYLOAD\n\nAgents run this; see xmarks setup.\n");
  }
  await attempt("hook", async () => {
    const named = name ? requireAgent(name) : undefined;
    const payload = parseObject(toText(readAll(Deno.stdin, MAX_PAYLOAD_BYTES)));
    if (!payload) throw new Error(`the payload from ${name || "claude"} is not a JSON object`);
    const agent = await loadAgent(
      named?.name ?? (CODEX_ROLLOUT.test(String(payload.transcript_path)) ? "codex" : "claude"),
    );
    const request = agent.open?.request?.(payload);
    const event = request ? undefined : agent.hooks?.decode(payload);
    // Commands are by far the most frequent event, and need little of the program.
    if (event?.kind === "command") {
      for (const command of [event, ...event.more ?? []]) await recordCommand(agent, { ...event, ...command });
      return;
    }
    if (!request && !event) return;
    const { handleRequest, handleSessionEvent } = await import("lib/hooks/session_events.ts");
    await (request ? handleRequest(agent, request) : handleSessionEvent(agent, event!));
  });
}
