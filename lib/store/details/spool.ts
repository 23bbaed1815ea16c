import { bytesAt, toBytes, toText, writeAll } from "../../core/files.ts";

const CHARACTERS_IN_MEMORY = 8_000_000;

/** A text itself, or where it is in the spool's file. */
export type Spooled = string | { start: number; size: number };

/** Holds texts until they are needed: the first few megabytes in memory, and the rest in a file that has no name. */
export class Spool implements Disposable {
  #held = 0;
  #file?: Deno.FsFile;
  #fileSize = 0;

  put(text: string): Spooled {
    this.#held += text.length;
    if (this.#held <= CHARACTERS_IN_MEMORY) return text;
    const bytes = toBytes(text);
    const start = this.#fileSize;
    writeAll(this.#file ??= namelessFile(), bytes);
    this.#fileSize += bytes.length;
    return { start, size: bytes.length };
  }

  *texts(spooled: Spooled[]): Generator<string> {
    for (const one of spooled) yield typeof one === "string" ? one : toText(bytesAt(this.#file!, one.start, one.size));
  }

  [Symbol.dispose](): void {
    this.#file?.close();
  }
}

/** The texts are not masked yet, so nothing of them may outlast the process, however it ends. */
function namelessFile(): Deno.FsFile {
  const path = Deno.makeTempFileSync({ prefix: "xmarks-" });
  const file = Deno.openSync(path, { read: true, append: true });
  Deno.removeSync(path);
  return file;
}
