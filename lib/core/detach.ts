import { programPath } from "./paths.ts";
import { sessionKey, type SessionName } from "./session.ts";

/** What the background job is started for. `keep` needs no session. */
export const OCCASIONS = ["start", "end", "keep"] as const;

/** Starts one of our programs so that it outlives this process, its terminal and the agent. */
export function startDetached(program: "xmarks" | "xmarks-summarize", args: string[], cwd?: string): void {
  const silent = { stdin: "null", stdout: "null", stderr: "null" } as const;
  new Deno.Command(programPath(program), { args, cwd, detached: true, ...silent }).spawn().unref();
}

export function startBackgroundJob(occasion: typeof OCCASIONS[number], session?: SessionName): void {
  startDetached("xmarks-summarize", [occasion, session ? sessionKey(session) : ""], "/");
}
