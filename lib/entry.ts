import { allowReaderThreads, isReaderThread } from "./index/thread_name.ts";

/** Runs one of the three programs and exits with its code. A thread that reads transcripts starts here too. */
export async function runProgram(main: (args: string[]) => Promise<number>): Promise<void> {
  if (isReaderThread()) {
    return (await import("./index/reader_thread.ts")).serveReadings();
  }
  allowReaderThreads();
  // No stack trace is ever shown, and each look at a missing file would record one.
  Error.stackTraceLimit = 0;
  // Leaves the top level. To place an error thrown below it, V8 would parse the whole bundle again: 7 ms.
  await Promise.resolve();
  Deno.exitCode = await main(Deno.args);
  // Deno saves its cache of compiled code on a turn of the event loop. The installer's `--version` makes sure of one.
  if (Deno.args.length <= 2 && Deno.args.at(-1) === "--version") return;
  // An executable's cache is temporary, and must come back by itself: without it, a start takes 5 ms longer.
  if (Deno.build.standalone) await Deno.lstat("/");
  Deno.exit();
}
