import { isDebugging, noteStep, timeReport } from "./core/debug.ts";
import { writeAll } from "./core/files.ts";
import { READER_THREAD, SCAN_THREAD } from "./core/thread_names.ts";

/** Runs one of the three programs and exits with its code. A second thread starts here too. */
export async function runProgram(main: (args: string[]) => Promise<number>): Promise<void> {
  // Each look at a missing file would record a stack trace.
  Error.stackTraceLimit = isDebugging() ? 30 : 0;
  const thread = (globalThis as { name?: string }).name;
  if (thread === READER_THREAD) return (await import("lib/index/refresh/second_thread.ts")).serveReadings();
  if (thread === SCAN_THREAD) return (await import("lib/store/details/scan.ts")).serveScans();
  restoreVariables();
  // Leaves the top level. To place an error thrown below it, V8 would parse the whole script again: 7 ms.
  await Promise.resolve();
  noteStep("starting Deno and loading xmarks");
  Deno.exitCode = await main(Deno.args);
  noteStep("the rest");
  if (isDebugging()) writeAll(Deno.stderr, timeReport());
  // The installer asks for the version so that Deno saves its compiled code, which takes an ordinary end.
  if (Deno.args.at(-1) !== "--version" || Deno.args.includes("--")) Deno.exit();
}

/** The launchers change these for Deno's own start. Agents, pagers and git must get the user's values. */
function restoreVariables(): void {
  for (const name of ["NODE_OPTIONS", "TMPDIR"]) {
    const outer = Deno.env.get(`XMARKS_OUTER_${name}`);
    if (outer === undefined) continue;
    Deno.env.delete(`XMARKS_OUTER_${name}`);
    if (outer) Deno.env.set(name, outer);
    else Deno.env.delete(name);
  }
}
