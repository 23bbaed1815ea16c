import { messageOf, UserError } from "./errors.ts";
import { linkTarget, makeDir, openPrivate, removePath, statOf, writeAll } from "./files.ts";
import { dirname, withTilde } from "./paths.ts";

const DEFAULT_WAIT_SECONDS = 30;
/** A longer wait is explained. */
const QUIET_MILLISECONDS = 1000;
/** Deno 2.6 cannot try a lock. It takes one that does not come within this time to be held. */
const TRY_SECONDS = 0.5;

/** Another process held the lock for too long. */
class Busy extends UserError {}

export interface LockOptions {
  waitSeconds: number;
  /** What the holder is busy with. Without it, only a terminal is told of a wait, by the path. `false` tells nobody. */
  subject?: string | false;
  /** The lock's file is removed afterwards, so that locks with ever new names leave no pile. */
  isTemporary?: boolean;
}

export interface Lock {
  release(): void;
}

/** Runs `action` while holding the lock of `path`. */
export async function withLock<T>(
  path: string,
  action: () => T | Promise<T>,
  waitSeconds: number = DEFAULT_WAIT_SECONDS,
): Promise<T> {
  return await holding(await takeLock(path, { waitSeconds }), action);
}

/** Runs `action`, and then releases the lock. */
export async function holding<T>(lock: Lock, action: () => T | Promise<T>): Promise<T> {
  try {
    return await action();
  } finally {
    lock.release();
  }
}

/**
 * Takes the operating system's lock on the side file `PATH.lock`; a killed holder frees it.
 * A wait that was given up keeps the process alive, which is why the entry points end with `Deno.exit`.
 */
export async function takeLock(path: string, options: LockOptions): Promise<Lock> {
  const lockPath = `${linkTarget(path)}.lock`;
  for (;;) {
    const file = openLockFile(path, lockPath);
    try {
      // Timers take milliseconds to load, so a free lock is taken without one.
      if (!file.tryLockSync?.(true)) await waitForLock(file, path, options);
    } catch (error) {
      file.close();
      throw error;
    }
    if (!options.isTemporary) return { release: () => file.close() };
    if (statOf(lockPath)?.ino === file.statSync().ino) {
      return {
        release(): void {
          removePath(lockPath);
          file.close();
        },
      };
    }
    // The holder removed this file, so a lock on it guards nothing.
    file.close();
  }
}

/** Takes a temporary lock, unless another process has it. */
export function tryLock(path: string): Promise<Lock | undefined> {
  return takeLock(path, { waitSeconds: 0, isTemporary: true }).catch((error) => {
    if (!(error instanceof Busy)) throw error;
    return undefined;
  });
}

function openLockFile(path: string, lockPath: string): Deno.FsFile {
  try {
    makeDir(dirname(lockPath));
    return openPrivate(lockPath, { write: true, create: true });
  } catch (error) {
    throw new UserError(`cannot write ${path}: ${messageOf(error)}`);
  }
}

function waitForLock(file: Deno.FsFile, path: string, { waitSeconds, subject }: LockOptions): Promise<void> {
  const busy = new Busy(`another xmarks process has held ${path}.lock for ${waitSeconds} s; end or continue it`);
  if (waitSeconds === 0 && file.tryLockSync !== undefined) throw busy;
  const explain = (): void => {
    const what = subject ?? (Deno.stderr.isTerminal() && withTilde(path));
    if (what) writeAll(Deno.stderr, `xmarks: waiting for another xmarks process to finish with ${what}\n`);
  };
  const timers = [setTimeout(explain, QUIET_MILLISECONDS)];
  return new Promise<void>((resolve, reject) => {
    timers.push(setTimeout(() => reject(busy), (waitSeconds || TRY_SECONDS) * 1000));
    file.lock(true).then(resolve, reject);
  }).finally(() => timers.forEach(clearTimeout));
}
