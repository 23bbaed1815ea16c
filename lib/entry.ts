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
  const exitCode = await main(Deno.args);
  // Deno saves its compiled-code cache on a turn of the event loop. Without one, every start would take 5 ms longer.
  await Deno.lstat("/");
  Deno.exit(exitCode);
}
