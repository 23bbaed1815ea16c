import { startBackgroundJob } from "../core/detach.ts";
import { attempt } from "../core/failure_log.ts";

/**
 * An agent without hooks starts nothing of ours but the server. So the server starts the job that brings kept copies
 * up to date, now and when the agent leaves.
 */
export function keepAtStartAndEnd(): void {
  const keep = (): void => void attempt("keep", () => startBackgroundJob("start"));
  keep();
  addEventListener("unload", keep);
  const signals = Deno.build.os === "windows" ? [] : ["SIGTERM", "SIGHUP", "SIGINT"] as const;
  for (const signal of signals) Deno.addSignalListener(signal, () => Deno.exit());
}
