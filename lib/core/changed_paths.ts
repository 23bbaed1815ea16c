// Checking every transcript is most of a command's time. `Deno.statSync` spends half of it on building its result,
// so on Linux the system is asked directly. Whatever this does not confirm is checked the ordinary way.
import { noteStep } from "./debug.ts";
import { toBytes, toText } from "./files.ts";
import { MISSING, stampAt, stampFrom } from "./stamps.ts";

const AT_FDCWD = -100;
const ROOT = Uint8Array.of(0x2f, 0);
const STATX_BASIC_STATS = 0x7ff;
const STATX = { parameters: ["i32", "usize", "i32", "u32", "pointer"], result: "i32", optional: true } as const;
/** Places in `struct statx`, in 32-bit words. They are the same on every architecture. */
const [INODE, SIZE, CHANGED, MODIFIED] = [8, 10, 24, 28];

/** The paths that no longer have their stamp. Each path in `paths` ends with NUL. */
export function changedPaths(paths: Uint8Array<ArrayBuffer>, stamps: number[]): string[] {
  noteStep("listing the paths to check");
  const libc = Deno.build.os === "linux" ? Deno.dlopen("libc.so.6", { statx: STATX }) : undefined;
  const found = new Uint32Array(64);
  // Addresses, which are cheaper to pass than a view of each path.
  const addressOf = (bytes: BufferSource): bigint => Deno.UnsafePointer.value(Deno.UnsafePointer.of(bytes));
  const [base, result] = [addressOf(paths), Deno.UnsafePointer.of(found)];
  // Where a sandbox refuses the call, every path would seem to be missing.
  const works = libc?.symbols.statx?.(AT_FDCWD, addressOf(ROOT), 0, STATX_BASIC_STATS, result) === 0;
  const statx = works ? libc!.symbols.statx : undefined;
  const changed = [];
  let confirmed = 0;
  for (let at = 0, start = 0; at < stamps.length; at++) {
    const end = paths.indexOf(0, start);
    const stamp = statx &&
      (statx(AT_FDCWD, base + BigInt(start), 0, STATX_BASIC_STATS, result) !== 0 ? MISSING : stampFrom(
        found[MODIFIED] * 1000 + (found[MODIFIED + 2] / 1e6 | 0),
        found[CHANGED],
        found[SIZE],
        found[INODE],
      ));
    if (stamp === stamps[at]) confirmed++;
    else {
      const path = toText(paths.subarray(start, end));
      if (stampAt(path) !== stamps[at]) changed.push(path);
    }
    start = end + 1;
  }
  libc?.close();
  noteStep(`checking ${stamps.length} paths, of which statx confirmed ${confirmed}`);
  return changed;
}

/** Like `changedPaths`, for paths as text. */
export function changedAmong(paths: string[], stamps: number[]): string[] {
  return changedPaths(toBytes(`${paths.join("\0")}\0`) as Uint8Array<ArrayBuffer>, stamps);
}

/** The paths that exist. Use it where most do not: Deno builds an error for each of those, in ten times the time. */
export function existingAmong(paths: string[]): Set<string> {
  const possible = paths.filter((path) => !path.includes("\0"));
  return new Set(changedAmong(possible, possible.map(() => MISSING)));
}
