import { requireAgent } from "../agents/registry.ts";
import { attempt, logFailure } from "../core/failure_log.ts";
import { readAll, toText, writeAll } from "../core/files.ts";
import { parseObject } from "../core/json.ts";
import { env } from "../core/paths.ts";
import { VERSION } from "../core/version.ts";
import { onGitHook } from "../handoff/git_hook.ts";
import { Store } from "../store/store.ts";
import { recordCommand } from "./record_command.ts";
import { recordRequest } from "./record_state.ts";
import { handleSessionEvent } from "./session_events.ts";

const MAX_PAYLOAD_BYTES = 64 * 1024 * 1024;

/** Handles one payload from an agent, or with `git`, a commit. Never throws. */
export async function runHook([name = "claude", ...args]: string[]): Promise<void> {
  if (env("XMARKS_IN_HOOK")) return;
  if (name === "git") {
    return await attempt("commit", () => onGitHook(args));
  }
  if (name === "--version") return writeAll(Deno.stdout, `xmarks ${VERSION}\n`);
  if (["--help", "-h"].includes(name) || Deno.stdin.isTerminal()) {
    return writeAll(Deno.stdout, "Usage: xmarks-hook [AGENT] < PAYLOAD\n\nAgents run this; see xmarks setup.\n");
  }
  using store = new Store();
  await attempt("hook", async () => {
    const agent = requireAgent(name);
    const payload = parseObject(toText(readAll(Deno.stdin, MAX_PAYLOAD_BYTES)));
    if (!payload) throw new Error(`the payload from ${name} is not a JSON object`);
    const request = agent.open?.request?.(payload);
    if (request) return await recordRequest(store, agent, request);
    const event = agent.hooks?.decode(payload);
    if (event?.kind === "command") await recordCommand(store, agent, event);
    else if (event) await handleSessionEvent(store, agent, event);
  });
  for (const warning of store.takeWarnings()) logFailure("warning", warning);
}
