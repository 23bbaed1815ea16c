import { toBytes } from "../../core/files.ts";
import { dirname, xdgDataHome } from "../../core/paths.ts";
import { awaitLock, untilCurrent } from "../waiting.ts";
import type { HistoryFormat, Swap } from "./format.ts";

const HEAD = "- cmd: ";

const DETAIL = /^(?: {2}\w+:| {4}- )/;

export const fish: HistoryFormat = {
  defaultPath: () => `${xdgDataHome()}/fish/fish_history`,
  scan(text, found) {
    for (let start = 0, end; start < text.length; start = end) {
      end = text.indexOf("\n", start) + 1;
      const bodyEnd = end - 1;
      while (DETAIL.test(text.slice(end, end + 16))) end = text.indexOf("\n", end) + 1;
      if (text.startsWith(HEAD, start)) found(start, start + HEAD.length, bodyEnd, end);
    }
  },
  timePattern: /\n {2}when: (\d+)/,
  body: (command) => toBytes(command.replaceAll("\\", "\\\\").replaceAll("\n", "\\n")),
  otherBodies: () => [],
  framing: () => (time) => [HEAD, `\n  when: ${time}\n`],
  guard(path, action) {
    // fish checks that the file it has locked is still the current one, so there is no need to wait for writers.
    const swap: Swap = (_, step) => step(() => Promise.resolve());
    // Recent versions lock the folder, earlier ones the file.
    return withFlock(dirname(path), () => {
      return untilCurrent(path, (isCurrent) => {
        return withFlock(path, async () => isCurrent() && { result: await action(swap) });
      });
    });
  },
};

async function withFlock<T>(path: string, action: () => Promise<T>): Promise<T> {
  const file = Deno.openSync(path);
  try {
    // Where the file system has no locks, fish does without them too.
    await awaitLock(path, file.lock(true).catch(() => {}));
    return await action();
  } finally {
    file.close();
  }
}
