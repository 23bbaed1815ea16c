import { writeAll } from "../../core/files.ts";

const QUIET_MILLISECONDS = 500;
const REDRAW_MILLISECONDS = 100;
const CLEAR_LINE = "\r\x1b[K";

/** Runs `work`, and shows its progress on a terminal once it has taken half a second. */
export async function withProgress<T>(
  activity: string,
  work: (onProgress: (done: number, total: number) => void) => Promise<T>,
): Promise<T> {
  let nextDraw = Date.now() + QUIET_MILLISECONDS;
  let isShown = false;
  const isWatched = Deno.stderr.isTerminal();
  try {
    return await work((done, total) => {
      if (!isWatched || Date.now() < nextDraw) return;
      nextDraw = Date.now() + REDRAW_MILLISECONDS;
      isShown = true;
      writeAll(Deno.stderr, `${CLEAR_LINE}${activity}: ${done} of ${total}`);
    });
  } finally {
    if (isShown) writeAll(Deno.stderr, CLEAR_LINE);
  }
}
