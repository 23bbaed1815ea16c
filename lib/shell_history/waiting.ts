import { UserError } from "../core/errors.ts";
import { statOf } from "../core/files.ts";

const LOCK_SECONDS = 30;
const POLL_MILLISECONDS = 10;

export function pause(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

function stillLocked(path: string): UserError {
  return new UserError(`a shell has held the lock on ${path} for ${LOCK_SECONDS} s; try again later`);
}

/** Calls `isDone` until it returns true or `seconds` have passed. Returns whether it did. */
export async function poll(seconds: number, isDone: () => boolean): Promise<boolean> {
  for (const deadline = Date.now() + seconds * 1000; !isDone(); await pause(POLL_MILLISECONDS)) {
    if (Date.now() > deadline) return false;
  }
  return true;
}

export async function pollForLock(path: string, take: () => boolean): Promise<void> {
  if (!await poll(LOCK_SECONDS, take)) throw stillLocked(path);
}

export function awaitLock(path: string, taking: Promise<unknown>): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(stillLocked(path)), LOCK_SECONDS * 1000);
    taking.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/**
 * Calls `lock` until it has locked the file that is at `path` now. Shells replace their history file, and a lock on the
 * old one protects nothing. `lock` must return false if `isCurrent` does.
 */
export async function untilCurrent<T>(
  path: string,
  lock: (isCurrent: () => boolean) => Promise<{ result: T } | false>,
): Promise<T> {
  for (;;) {
    const inode = statOf(path)?.ino;
    const done = await lock(() => statOf(path)?.ino === inode);
    if (done) return done.result;
  }
}
