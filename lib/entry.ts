import { allowReaderThreads, isReaderThread } from "./index/thread_name.ts";

/** Runs one of the three programs and exits with its code. A thread that reads transcripts starts here too. */
export async function runProgram(main: (args: string[]) => Promise<number>): Promise<void> {
  if (isReaderThread()) {
    return (await import("./index/reader_thread.ts")).serveReadings();
  }
  allowReaderThreads();
  restoreVariables();
  // No stack trace is ever shown, and each look at a missing file would record one.
  Error.stackTraceLimit = 0;
  // Leaves the top level. To place an error thrown below it, V8 would parse the whole bundle again: 7 ms.
  await Promise.resolve();
  Deno.exitCode = await main(Deno.args);
  // Deno saves its cache of compiled code on a turn of the event loop. Without that, every start takes far longer.
  // The installer asks for the version, and an ordinary end is sure to give the turn. A system call mostly does.
  if (Deno.args.at(-1) === "--version" && !Deno.args.includes("--")) return;
  await Deno.lstat("/");
  Deno.exit();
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
