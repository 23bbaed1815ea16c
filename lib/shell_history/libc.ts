// Two things that Deno lacks and that sharing a file with a shell needs: `fcntl` locks, and waiting for writers.
import { toBytes } from "../core/files.ts";
import { awaitLock, pause, poll } from "./waiting.ts";

const SYMBOLS = {
  open: { parameters: ["buffer", "i32"], result: "i32" },
  close: { parameters: ["i32"], result: "i32" },
  lockf: { parameters: ["i32", "i32", "i64"], result: "i32" },
  lockfInThread: { name: "lockf", parameters: ["i32", "i32", "i64"], result: "i32", nonblocking: true },
  fcntl: { parameters: ["i32", "i32", "i32"], result: "i32" },
} as const;

const [O_RDONLY, O_RDWR] = [0, 2];
const [F_LOCK, F_TLOCK] = [1, 2];
// Linux only.
const [F_SETSIG, F_SETLEASE, F_RDLCK, F_UNLCK, SIGURG] = [10, 1024, 0, 2, 23];

/** Time for a writer that has found the file but not opened it yet. */
const GRACE_MILLISECONDS = 10;
const WRITER_SECONDS = Deno.build.os === "linux" ? 2 : 0.25;

type Libc = Deno.DynamicLibrary<typeof SYMBOLS>["symbols"];

/**
 * Opens a file with libc and runs `action` on it. Its `libc` is undefined if the library or the file cannot be opened.
 */
async function withDescriptor<T>(
  path: string,
  flags: number,
  action: (libc: Libc | undefined, descriptor: number, close: () => void) => Promise<T>,
): Promise<T> {
  let libc: Libc | undefined;
  try {
    libc = Deno.dlopen(Deno.build.os === "darwin" ? "libSystem.B.dylib" : "libc.so.6", SYMBOLS).symbols;
  } catch {
    // The callers carry on without locks or leases.
  }
  let descriptor = libc?.open(new Uint8Array(toBytes(`${path}\0`)), flags) ?? -1;
  const close = (): void => {
    if (descriptor >= 0) libc?.close(descriptor);
    descriptor = -1;
  };
  try {
    return await action(descriptor < 0 ? undefined : libc, descriptor, close);
  } finally {
    close();
  }
}

/** Runs `action` under a whole-file `fcntl` lock. Closing any handle of the file ends the lock, so close them last. */
export function withRecordLock<T>(path: string, action: (unlock: () => void) => Promise<T>): Promise<T> {
  return withDescriptor(path, O_RDWR, async (libc, file, close) => {
    if (libc && libc.lockf(file, F_TLOCK, 0n) !== 0) await awaitLock(path, libc.lockfInThread(file, F_LOCK, 0n));
    return await action(close);
  });
}

/** Gives `action` a way to wait until nobody has the file open for writing, even after it was replaced. */
export function watchingWriters<T>(path: string, action: (writersDone: () => Promise<void>) => Promise<T>): Promise<T> {
  return withDescriptor(path, O_RDONLY, (libc, file) => {
    // Linux grants a read lease only on a file without writers. Other systems cannot tell, so there we just wait.
    const hasNoWriter = (): boolean => {
      if (!libc || Deno.build.os !== "linux") return false;
      // By default, a broken lease sends a signal that would end this process. SIGURG is ignored.
      libc.fcntl(file, F_SETSIG, SIGURG);
      return libc.fcntl(file, F_SETLEASE, F_RDLCK) === 0 && libc.fcntl(file, F_SETLEASE, F_UNLCK) === 0;
    };
    return action(async () => {
      await pause(GRACE_MILLISECONDS);
      await poll(WRITER_SECONDS, hasNoWriter);
    });
  });
}
