import { statOf } from "./files.ts";

/** The stamp of a path that does not exist. */
export const MISSING: number = -1;
/** Equal to no real stamp, so the path is looked at again next time. */
export const UNSETTLED: number = 0;

/** A number that changes when a file or folder does. The change time also catches edits that restore the mtime. */
export function stampOf(info: Deno.FileInfo | undefined): number {
  if (!info) return MISSING;
  const modified = info.mtime?.getTime() ?? 0;
  const changedSeconds = Math.floor((info.ctime?.getTime() ?? modified) / 1000);
  return stampFrom(modified, changedSeconds, info.size % 2 ** 32, (info.ino ?? 0) % 2 ** 32);
}

/** Deno gives the change time only in whole seconds. Of the size and the inode, the lower 32 bits are enough. */
export function stampFrom(modified: number, changedSeconds: number, size: number, inode: number): number {
  return changedSeconds * 509 + modified * 7 + size * 100_003 + inode + 1;
}

export function stampAt(path: string): number {
  return stampOf(statOf(path));
}

/**
 * The stamp to store for later comparison. It is `UNSETTLED` if the file has only just changed, because a second change
 * within the same tick of the file system's clock would not alter the stamp.
 */
export function settledStamp(info: Deno.FileInfo | undefined): number {
  const changed = info?.mtime?.getTime() ?? 0;
  const tick = changed % 1000 === 0 ? 2000 : 12;
  return Math.abs(Date.now() - changed) < tick ? UNSETTLED : stampOf(info);
}
