// With XMARKS_DEBUG=1, errors have stack traces and each program says where its time went.
import { messageOf } from "./errors.ts";
import { env } from "./paths.ts";

export function isDebugging(): boolean {
  return env("XMARKS_DEBUG") === "1";
}

/** Notes that a step has just ended. It is taken to have begun where the step before it ended. */
export function noteStep(what: string): void {
  if (isDebugging()) performance.mark(what);
}

export function timeReport(): string {
  const steps = performance.getEntriesByType("mark");
  return steps.map(({ name, startTime }, nth) => {
    return `${(startTime - (steps[nth - 1]?.startTime ?? 0)).toFixed(1).padStart(8)} ms  ${name}\n`;
  }).join("");
}

/** The error's message, and when debugging, its stack with the names of the source files. */
export function reportOf(error: unknown): string {
  if (!isDebugging() || !(error instanceof Error) || !error.stack) return messageOf(error);
  // The build joins all files into one script, and writes each file's name above its code.
  const script = Deno.readTextFileSync(new URL(import.meta.url)).split("\n");
  const frames = error.stack.split("\n").filter((line) => /^\s+at /.test(line)).map((frame) =>
    frame.replace(/file:\/\/\S+\.mjs:(\d+):\d+/, (place, line) => {
      return script.slice(0, Number(line)).findLast((text) => /^\/\/ \S+\.ts$/.test(text))?.slice(3) ?? place;
    })
  );
  return [error.message, ...frames].join("\n");
}
