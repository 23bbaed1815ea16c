import { concatBytes, inheritOwner, linkTarget, readAll, removePath, statOf, writeAll } from "../core/files.ts";
import { isWindows } from "../core/paths.ts";
import type { Swap } from "./shells/format.ts";

/** A shell's history file, changed so that nothing a shell writes meanwhile is lost, with or without locks. */
export class HistoryFile {
  readonly bytes: Uint8Array;
  readonly #path: string;
  readonly #reader: Deno.FsFile;
  /** These stay open until `close`, because closing any handle of the file would release the `fcntl` lock. */
  readonly #handles: Deno.FsFile[] = [];

  constructor(path: string) {
    this.#path = linkTarget(path);
    this.#reader = this.#open(this.#path, { read: true });
    const buffer = new Uint8Array(this.#reader.statSync().size);
    const [most, rest] = [buffer.subarray(0, this.#reader.readSync(buffer) ?? 0), this.#readNew()];
    this.bytes = rest.length > 0 ? concatBytes([most, rest]) : most;
  }

  #open(path: string, options: Deno.OpenOptions): Deno.FsFile {
    const handle = Deno.openSync(path, options);
    this.#handles.push(handle);
    return handle;
  }

  #append(bytes: Uint8Array): void {
    const file = this.#open(this.#path, { append: true });
    const written = file.writeSync(bytes);
    if (written === bytes.length) return;
    // Take a partial write back, since half a command can be dangerous to run.
    file.truncateSync(file.statSync().size - written);
    throw new Error("the disk is full");
  }

  /** The bytes that were appended since the last read. */
  #readNew(): Uint8Array {
    return readAll(this.#reader, Infinity);
  }

  /**
   * Replaces what was read by `parts`, and keeps what was appended since.
   * False, with nothing changed, if a shell has rewritten the file.
   */
  async replace(parts: Uint8Array[], swap: Swap): Promise<boolean> {
    const temporary = `${this.#path}.xmarks-new`;
    const before = this.#reader.statSync();
    try {
      removePath(temporary);
      const file = this.#open(temporary, { append: true, createNew: true, mode: 0o600 });
      writeAll(file, concatBytes(parts));
      if (!isWindows) Deno.chmodSync(temporary, before.mode! & 0o7777);
      inheritOwner(temporary, this.#path);
      file.syncSync();
      return await swap(temporary, async (settle) => {
        const appended = this.#readNew();
        const wasInMidLine = appended.length > 0 && (this.bytes.at(-1) !== 10 || appended.at(-1) !== 10);
        writeAll(file, appended);
        const now = statOf(this.#path);
        if (wasInMidLine || now?.ino !== before.ino || now.size < this.bytes.length) return false;
        Deno.renameSync(temporary, this.#path);
        // A shell that opened the old file just before the rename still writes there.
        await settle();
        const late = this.#readNew();
        if (late.length > 0) this.#append(late);
        return true;
      });
    } finally {
      removePath(temporary);
    }
  }

  close(): void {
    for (const handle of this.#handles) handle.close();
  }
}
