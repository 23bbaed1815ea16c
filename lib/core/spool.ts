import { bytesAt, toBytes, toText, writeAll } from "./files.ts";

const CHARACTERS_IN_MEMORY = 8_000_000;
/** A text of up to this length stays in memory, since noting its place in the file would save little. */
const SHORT_LENGTH = 100;

/** What `Spool.put` returns: the text itself if it stayed in memory, or else its place in the spool's file. */
export type Spooled = string | { start: number; size: number };

/** Holds texts until they are needed: the first few megabytes in memory, and the rest in a file that has no name. */
export class Spool implements Disposable {
  #held = 0;
  #file?: Deno.FsFile;
  #fileSize = 0;

  put(text: string): Spooled {
    this.#held += text.length;
    if (this.#held <= CHARACTERS_IN_MEMORY || text.length <= SHORT_LENGTH) return text;
    const bytes = toBytes(text);
    const start = this.#fileSize;
    writeAll(this.#file ??= namelessFile(), bytes);
    this.#fileSize += bytes.length;
    return { start, size: bytes.length };
  }

  text(spooled: Spooled): string {
    return typeof spooled === "string" ? spooled : toText(bytesAt(this.#file!, spooled.start, spooled.size));
  }

  *texts(spooled: Spooled[]): Generator<string> {
    for (const one of spooled) yield this.text(one);
  }

  [Symbol.dispose](): void {
    this.#file?.close();
  }
}

/**
 * Opens a temporary file and deletes it at once. The texts are not masked yet, so they must not outlast the process.
 */
function namelessFile(): Deno.FsFile {
  const path = Deno.makeTempFileSync({ prefix: "xmarks-" });
  const file = Deno.openSync(path, { read: true, append: true });
  Deno.removeSync(path);
  return file;
}
