// Many sessions may start or end together, and each starts a job. Of the jobs that would do the same work, one runs and
// one waits. The others end at once, since the one that waits has yet to look at what there is to do.
import { holding, type Lock, takeLock, tryLock } from "../core/lock.ts";
import { dataDir } from "../core/paths.ts";

/** A first pass over many gigabytes takes long at low priority. */
const WAIT_SECONDS = 3600;

function placeInLine(queue: string): Promise<Lock | undefined> {
  return tryLock(`${dataDir()}/job-${queue}-next`);
}

function turnIn(queue: string): Promise<Lock> {
  return takeLock(`${dataDir()}/job-${queue}`, { waitSeconds: WAIT_SECONDS, subject: false, isTemporary: true });
}

/** Does `work` after the job that is running, unless another waits already. It then gives undefined. */
export async function unlessAnotherWill<T>(queue: string, work: () => Promise<T>): Promise<T | undefined> {
  const place = await placeInLine(queue);
  return place && await holding(await holding(place, () => turnIn(queue)), work);
}

/** Does `work` in any case, once no other job of the queue is running. */
export async function inTurn<T>(queue: string, work: () => Promise<T>): Promise<T> {
  return await holding(await turnIn(queue), work);
}

export async function isJobWaiting(queue: string): Promise<boolean> {
  const place = await placeInLine(queue);
  place?.release();
  return !place;
}
