// Checking every transcript is most of a command's time. `Deno.statSync` spends half of it on building its result,
// so on Linux the system is asked directly. Whatever this does not confirm is checked the ordinary way.
import { toBytes } from "../files.ts";
import { stampFrom } from "./stamps.ts";

/** Opening the library costs about as much as this many ordinary checks. */
const WORTHWHILE_PATHS = 250;
const AT_FDCWD = -100;
const STATX_BASIC_STATS = 0x7ff;
/** Places in `struct statx`, in 32-bit words. They are the same on every architecture. */
const [INODE, SIZE, CHANGED, MODIFIED] = [8, 10, 24, 28];

/** For each path, true if it surely still has its stamp. May be shorter than `paths`. */
export function confirmStamps(paths: string[], stamps: number[]): boolean[] {
  if (Deno.build.os !== "linux" || paths.length < WORTHWHILE_PATHS) return [];
  const libc = Deno.dlopen("libc.so.6", {
    statx: { parameters: ["i32", "buffer", "i32", "u32", "buffer"], result: "i32", optional: true },
  });
  const { statx } = libc.symbols;
  const names = toBytes(`${paths.join("\0")}\0`);
  const result = new Uint32Array(64);
  const timeAt = (at: number): number => result[at] * 1000 + Math.floor(result[at + 2] / 1e6);
  const confirmed: boolean[] = [];
  for (let start = 0; statx && start < names.length;) {
    const end = names.indexOf(0, start) + 1;
    const exists = statx(AT_FDCWD, names.subarray(start, end), 0, STATX_BASIC_STATS, result) === 0;
    const size = result[SIZE] + result[SIZE + 1] * 2 ** 32;
    confirmed.push(
      exists && stampFrom(timeAt(MODIFIED), timeAt(CHANGED), size, result[INODE]) === stamps[confirmed.length],
    );
    start = end;
  }
  libc.close();
  return confirmed;
}
