import { removePath } from "../core/files.ts";
import type { Planner } from "./change.ts";

/** A lock that stays for longer was most likely left by a crash. */
const WAIT_MILLISECONDS = 10_000;
const PAUSE_MILLISECONDS = 20;

/**
 * Makes the change under the agent's own lock, and plans it again there. A running agent could otherwise write back a
 * state of the file that it read before the change, or lose a write of its own.
 */
export function underAgentLock(lock: string | undefined, planner: Planner): Planner {
  if (!lock) return planner;
  return () => {
    const change = planner();
    return change && {
      what: change.what,
      apply(): void {
        const isHeld = createWhenFree(lock);
        try {
          planner()?.apply();
        } finally {
          if (isHeld) removePath(lock);
        }
      },
    };
  };
}

/** Takes the lock by creating its folder. False if another holder keeps it for too long, or it cannot be created. */
function createWhenFree(folder: string): boolean {
  for (const end = Date.now() + WAIT_MILLISECONDS; Date.now() < end;) {
    try {
      Deno.mkdirSync(folder);
      return true;
    } catch (error) {
      if (!(error instanceof Deno.errors.AlreadyExists)) break;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, PAUSE_MILLISECONDS);
    }
  }
  return false;
}
