// With XMARKS_DEBUG=1, errors have stack traces and each program says where its time went.
import { messageOf } from "./errors.ts";
import { env } from "./paths.ts";

export function isDebugging(): boolean {
  return env("XMARKS_DEBUG") === "1";
}

/** Empty unless debugging. The timings are kept in the module because they cover the whole process. */
const steps: [what: string, ended: number][] = [];

/** Notes that a step has just ended. It is taken to have begun where the step before it ended. */
export function noteStep(what: string): void {
  if (!isDebugging()) return;
  // A step that repeats is reported once, with its whole time.
  if (steps.at(-1)?.[0] === what) steps.pop();
  steps.push([what, performance.now()]);
}

export function timeReport(): string {
  return steps.map(([what, ended], nth) =>
    `${(ended - (steps[nth - 1]?.[1] ?? 0)).toFixed(1).padStart(8)} ms  ${what}\n`
  ).join("");
}

/** The error's message, and when debugging, its stack. */
export function reportOf(error: unknown): string {
  if (!isDebugging() || !(error instanceof Error) || !error.stack) return messageOf(error);
  // Only the file and line are kept: function names are minified, and the start of the path is the build machine's.
  const frames = error.stack.split("\n").filter((line) => /^\s+at /.test(line))
    .map((frame) => frame.replace(/at .*\/(lib\/\S+\.ts:\d+).*/, "at $1"));
  return [error.message, ...frames].join("\n");
}
