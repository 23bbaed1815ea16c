import { startBackgroundJob } from "../core/detach.ts";
import { attempt } from "../core/failure_log.ts";
import { isWindows, programPath } from "../core/paths.ts";

/**
 * An agent without hooks starts nothing of ours but the server. So the server starts the job that brings kept copies
 * up to date, now and when the agent leaves.
 */
export function keepAtStartAndEnd(): Promise<void> {
  return attempt("keep", () => {
    startBackgroundJob("start");
    if (isWindows) addEventListener("unload", () => startBackgroundJob("start"));
    else startJobAfterThisProcess();
  });
}

/** Crush kills the server outright. A shell that reads from this process notices any kind of end. */
function startJobAfterThisProcess(): void {
  const waiter = new Deno.Command("/bin/sh", {
    args: ["-c", 'read -r _; exec "$JOB" start'],
    env: { JOB: programPath("xmarks-summarize") },
    cwd: "/",
    detached: true,
    stdin: "piped",
    stdout: "null",
    stderr: "null",
  }).spawn();
  waiter.unref();
  // This also keeps the pipe from being collected, and so closed, any earlier.
  addEventListener("unload", () => void waiter.stdin.close().catch(() => {}));
}
