import { sideText } from "../../agents/shared/side_files.ts";
import { unlessMissing } from "../../core/errors.ts";
import { statOf, toBytes } from "../../core/files.ts";
import { absolute, env, homeDir } from "../../core/paths.ts";
import { findProgram, outputOf } from "../../core/processes.ts";
import { watchingWriters, withRecordLock } from "../libc.ts";
import { asEval, expandsHistory, hasComment } from "../replay.ts";
import { pollForLock, untilCurrent } from "../waiting.ts";
import type { HistoryFormat, Swap } from "./format.ts";

const META = 0x83;
const LAST_SPECIAL = 0xa2;
/** A lock of this age is stale. zsh uses the same limit. */
const STALE_MILLISECONDS = 10_000;

export const zsh: HistoryFormat = {
  defaultPath: () => `${zshFolder()}/.zsh_history`,
  scan(text, found) {
    // Without a time, zsh escapes a leading colon.
    const head = /: *\d+:\d+;|\\(?=:)/y;
    for (let start = 0, end; start < text.length; start = end) {
      end = start;
      do end = text.indexOf("\n", end) + 1; while (text[end - 2] === "\\" && end < text.length);
      head.lastIndex = start;
      found(start, head.test(text) ? head.lastIndex : start, end - 1, end);
    }
  },
  timePattern: /^: *(\d+):\d+;/,
  body(command, options) {
    const isMisread = expandsHistory(command) || (options.includes("no-comments") && hasComment(command));
    return encode(isMisread ? asEval(command) : command);
  },
  otherBodies: (command) => [
    encode(command),
    toBytes(command.replaceAll("\n", "\\\n")),
    ...hasComment(command) ? [encode(asEval(command))] : [],
  ],
  framing: () => (time) => [`: ${time}:0;`, "\n"],
  closing: (text) => text.endsWith("\\\n") ? "\n" : "",
  guard(path, action) {
    // Both locks are taken, since HIST_FCNTL_LOCK decides which one a shell uses.
    return untilCurrent(path, (isCurrent) => {
      return withRecordLock(path, (unlock) => {
        return withLinkLock(
          `${path}.LOCK`,
          async () => isCurrent() && { result: await withSwap(path, unlock, action) },
        );
      });
    });
  },
};

/**
 * A zsh that waits for the `fcntl` lock writes as soon as it gets it, even if the file has been replaced. So the new
 * file stays locked until those shells have finished with the old one.
 */
function withSwap<T>(path: string, unlockOld: () => void, action: (swap: Swap) => Promise<T>): Promise<T> {
  return watchingWriters(path, (writersDone) => {
    const settle = (): Promise<void> => {
      unlockOld();
      return writersDone();
    };
    return action((replacement, step) => withRecordLock(replacement, () => step(settle)));
  });
}

function encode(command: string): Uint8Array {
  // zsh drops one space after a final backslash. Without that space, the backslash would continue the entry.
  const bytes = toBytes(command.replaceAll("\n", "\\\n") + (/\\ *$/.test(command) ? " " : ""));
  const isSpecial = (byte: number): boolean => byte >= META && byte <= LAST_SPECIAL;
  if (!bytes.some(isSpecial)) return bytes;
  return new Uint8Array(Array.from(bytes).flatMap((byte) => isSpecial(byte) ? [META, byte ^ 0x20] : byte));
}

async function withLinkLock<T>(lock: string, action: () => Promise<T>): Promise<T> {
  const holder = `/pid-${Deno.pid}/host-${Deno.hostname()}`;
  await pollForLock(lock, () => {
    const made = unlessMissing(() => Deno.lstatSync(lock))?.mtime?.getTime();
    if (made && Math.abs(Date.now() - made) > STALE_MILLISECONDS) unlessMissing(() => Deno.removeSync(lock));
    try {
      Deno.symlinkSync(holder, lock);
      return true;
    } catch (error) {
      if (error instanceof Deno.errors.AlreadyExists) return false;
      throw error;
    }
  });
  try {
    return await action();
  } finally {
    // After a long stall, the lock may belong to another process, and may not even be a symlink.
    const isLink = unlessMissing(() => Deno.lstatSync(lock))?.isSymlink;
    unlessMissing(() => isLink && Deno.readLinkSync(lock) === holder && Deno.removeSync(lock));
  }
}

/** Where zsh looks for .zshrc. ZDOTDIR is often set in .zshenv without being exported, so only zsh can tell. */
export function zshFolder(): string {
  const isLogin = /^[^#\n]*ZDOTDIR=/m.test(sideText(`${homeDir()}/.zprofile`));
  const mayBeSet = isLogin ||
    [`${homeDir()}/.zshenv`, "/etc/zshenv", "/etc/zsh/zshenv"].some((path) =>
      /^[^#\n]*(?:ZDOTDIR|source |\. )/m.test(sideText(path))
    );
  const zsh = mayBeSet &&
    (/zsh[^/]*$/.test(env("SHELL") ?? "") && statOf(env("SHELL")!) ? env("SHELL") : findProgram("zsh"));
  // .zshenv may print something of its own first.
  const told = zsh
    ? outputOf(zsh, [isLogin ? "-lc" : "-c", "print -rn -- $'\\0'\"$ZDOTDIR\""], homeDir())?.split("\0").at(-1)
    : undefined;
  return absolute(told || (env("ZDOTDIR") ?? "~"), homeDir());
}
