import { messageOf, UserError } from "./errors.ts";
import { linkTarget, makeDir, openPrivate } from "./files.ts";
import { dirname } from "./paths.ts";

const DEFAULT_WAIT_SECONDS = 30;

/**
 * Runs `action` while holding the operating system's lock on the side file `PATH.lock`; a killed holder frees it.
 * A wait that was given up keeps the process alive, which is why the entry points end with `Deno.exit`.
 */
export async function withLock<T>(
  path: string,
  action: () => T | Promise<T>,
  waitSeconds: number = DEFAULT_WAIT_SECONDS,
): Promise<T> {
  const lockPath = `${linkTarget(path)}.lock`;
  let file: Deno.FsFile;
  try {
    makeDir(dirname(lockPath));
    file = openPrivate(lockPath, { write: true, create: true });
  } catch (error) {
    throw new UserError(`cannot write ${path}: ${messageOf(error)}`);
  }
  try {
    // Timers take milliseconds to load, so a free lock is taken without one. Deno 2.6 cannot try.
    if (!file.tryLockSync?.(true)) await waitForLock(file, lockPath, waitSeconds);
    return await action();
  } finally {
    file.close();
  }
}

function waitForLock(file: Deno.FsFile, lockPath: string, seconds: number): Promise<void> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  return new Promise<void>((resolve, reject) => {
    const busy = `another xmarks process has held ${lockPath} for ${seconds} s; end or continue it`;
    timer = setTimeout(() => reject(new UserError(busy)), seconds * 1000);
    file.lock(true).then(resolve, reject);
  }).finally(() => clearTimeout(timer));
}
