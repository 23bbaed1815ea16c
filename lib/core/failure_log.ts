import { isDebugging, noteStep, reportOf } from "./debug.ts";
import { appendLine, readText, statOf } from "./files.ts";
import { dataDir } from "./paths.ts";
import { maskedStart } from "./secrets/mask.ts";
import { clip, oneLine } from "./text.ts";

const MAX_LOG_BYTES = 32 * 1024;
const MAX_MESSAGE_LENGTH = 500;

/** The `step` of a log entry that explains why a session got no summary even though nothing failed. */
export const NO_SUMMARY: string = "no summary";

export interface Failure {
  time: number;
  step: string;
  message: string;
}

/** Where hooks and the background job report, since nobody sees their output. */
export function failureLogFile(): string {
  return `${dataDir()}/hook.log`;
}

/** Adds an entry to hook.log, and never throws. A full log becomes `hook.log.old`, replacing the one before. */
export function logFailure(step: string, error: unknown): void {
  try {
    const path = failureLogFile();
    if ((statOf(path)?.size ?? 0) > MAX_LOG_BYTES) Deno.renameSync(path, `${path}.old`);
    const length = isDebugging() ? MAX_LOG_BYTES : MAX_MESSAGE_LENGTH;
    const message = clip(oneLine(maskedStart(reportOf(error), length)), length);
    appendLine(path, `${new Date().toISOString()} ${step}: ${message}`);
  } catch {
    // There is nowhere left to report this.
  }
}

/** Runs one step of unattended work. A failure is logged and not thrown, so that the other steps still run. */
export async function attempt(step: string, work: () => unknown): Promise<void> {
  try {
    await work();
  } catch (error) {
    logFailure(step, error);
  }
  noteStep(step);
}

export function loggedFailures(): Failure[] {
  const text = (readText(`${failureLogFile()}.old`) ?? "") + (readText(failureLogFile()) ?? "");
  return Array.from(text.matchAll(/^(\S+Z) ([^:\n]+): (.*)$/gm), ([, time, step, message]) => {
    return { time: Date.parse(time), step, message };
  });
}
