// Who may write to the archive. Each session has a lock of its own, so a long copy holds up no other session. A writer
// builds its files in a scratch folder that has the name of its lock, and renames them into the archive.
import { makeDir, namesIn, removePath } from "../../core/files.ts";
import { holding, type Lock, takeLock, tryLock } from "../../core/lock.ts";
import { archiveDir, dataDir, fileNameOf } from "../../core/paths.ts";

/** Long enough for another process to pack a session of gigabytes at low priority. */
const WAIT_SECONDS = 600;

/** It lies in a folder that is always there, so that taking it needs no free space. */
function lockPath(name: string): string {
  return `${dataDir()}/writing-${name}`;
}

function scratchRoot(): string {
  return `${archiveDir()}/.scratch`;
}

/** Makes this process the only writer of the copies of the sessions that have this id. */
export async function lockCopies(id: string): Promise<Lock> {
  const name = fileNameOf(id);
  const subject = `the kept copy of ${name}`;
  const lock = await takeLock(lockPath(name), { waitSeconds: WAIT_SECONDS, subject, isTemporary: true });
  return {
    release(): void {
      try {
        removePath(`${scratchRoot()}/${name}`);
      } finally {
        lock.release();
      }
    },
  };
}

/** Runs `action` while holding that lock. */
export async function asWriter<T>(id: string, action: () => T | Promise<T>): Promise<T> {
  return await holding(await lockCopies(id), action);
}

/** Like `asWriter`, and gives `action` an empty folder from which files can be renamed into the archive. */
export function withScratch<T>(id: string, action: (scratch: string) => Promise<T>): Promise<T> {
  return asWriter(id, () => {
    const scratch = `${scratchRoot()}/${fileNameOf(id)}`;
    removePath(scratch);
    makeDir(scratch);
    return action(scratch);
  });
}

/** Removes what writers that were killed have left. */
export async function removeAbandonedWork(): Promise<void> {
  const locked = namesIn(dataDir()).flatMap((file) => /^writing-(.+)\.lock$/.exec(file)?.[1] ?? []);
  for (const name of new Set([...locked, ...namesIn(scratchRoot())])) {
    const lock = await tryLock(lockPath(name));
    if (lock) await holding(lock, () => removePath(`${scratchRoot()}/${name}`));
  }
}
