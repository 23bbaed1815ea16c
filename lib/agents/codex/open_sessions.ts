import { namesIn, readText } from "../../core/files.ts";

/** Codex holds a lock for each thread that is open. A killed client leaves the file, but not the lock. */
export function openSessions(home: string): string[] {
  const folder = `${home}/thread-writer-locks`;
  return namesIn(folder).filter((name) => /^[^.].*\.lock$/.test(name) && isLocked(`${folder}/${name}`))
    .map((name) => name.slice(0, -".lock".length));
}

function isLocked(path: string): boolean {
  const file = Deno.openSync(path);
  try {
    // Reading the kernel's list cannot get in Codex's way, as even a brief lock of our own could.
    const held = Deno.build.os === "linux" ? readText("/proc/locks") : undefined;
    return held === undefined ? file.tryLockSync?.(false) === false : held.includes(`:${file.statSync().ino} `);
  } finally {
    file.close();
  }
}
