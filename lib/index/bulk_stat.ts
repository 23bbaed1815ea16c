// Checking every transcript is most of a command's time. `Deno.statSync` spends half of it on building its result,
// so on Linux the system is asked directly. Whatever this does not confirm is checked the ordinary way.
import { toText } from "../files.ts";
import { MISSING, stampAt, stampFrom } from "./stamps.ts";

/** Opening the library costs about as much as this many ordinary checks. */
const WORTHWHILE_PATHS = 200;
const AT_FDCWD = -100;
const STATX_BASIC_STATS = 0x7ff;
const STATX = { parameters: ["i32", "buffer", "i32", "u32", "buffer"], result: "i32", optional: true } as const;
/** Places in `struct statx`, in 32-bit words. They are the same on every architecture. */
const [INODE, SIZE, CHANGED, MODIFIED] = [8, 10, 24, 28];

/** The positions of the paths that no longer have their stamp. Each path in `paths` ends with NUL. */
export function changedPaths(paths: Uint8Array, stamps: number[]): number[] {
  const isWorthwhile = Deno.build.os === "linux" && stamps.length >= WORTHWHILE_PATHS;
  const libc = isWorthwhile ? Deno.dlopen("libc.so.6", { statx: STATX }) : undefined;
  const statx = libc?.symbols.statx;
  const found = new Uint32Array(64);
  const changed = [];
  for (let at = 0, start = 0; at < stamps.length; at++) {
    const path = paths.subarray(start, start = paths.indexOf(0, start) + 1);
    const stamp = statx && (statx(AT_FDCWD, path, 0, STATX_BASIC_STATS, found) !== 0 ? MISSING : stampFrom(
      found[MODIFIED] * 1000 + Math.floor(found[MODIFIED + 2] / 1e6),
      found[CHANGED] * 1000,
      found[SIZE] + found[SIZE + 1] * 2 ** 32,
      found[INODE],
    ));
    if (stamp !== stamps[at] && stampAt(toText(path.subarray(0, -1))) !== stamps[at]) changed.push(at);
  }
  libc?.close();
  return changed;
}
