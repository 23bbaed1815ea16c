import { bytesAt, toText } from "../../core/files.ts";

/** Of a longer output that has a file of its own, the start and the end are read. */
const MOST_BYTES = 8 * 1024 * 1024;

/** A command's output from the file in which an agent saved it. Undefined if that is gone or cannot be read. */
export function outputInFile(path: string): string | undefined {
  try {
    using file = Deno.openSync(path);
    const { size } = file.statSync();
    if (size <= MOST_BYTES) return toText(bytesAt(file, 0, size)).trimEnd();
    const [start, end] = [0, size - MOST_BYTES / 2].map((offset) => toText(bytesAt(file, offset, MOST_BYTES / 2)));
    // Part of a line could be part of a secret, which masking would not recognise.
    return `${start.slice(0, start.lastIndexOf("\n") + 1)}[…]${end.replace(/^[^\n]*/, "")}`.trimEnd();
  } catch {
    return undefined;
  }
}
