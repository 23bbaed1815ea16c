import { programPath } from "./paths.ts";

/** What the background job is started for. `keep` needs no session. */
export type Occasion = "start" | "end" | "keep";

/** Starts `xmarks-summarize` so that it outlives this process, its terminal and the agent. */
export function startBackgroundJob(occasion: Occasion, sessionId: string = ""): void {
  new Deno.Command(programPath("xmarks-summarize"), {
    args: [occasion, sessionId],
    cwd: "/",
    stdin: "null",
    stdout: "null",
    stderr: "null",
    detached: true,
  }).spawn().unref();
}
