import { unlessMissing } from "../../core/errors.ts";
import { bytesAt, toText } from "../../core/files.ts";
import { type JsonObject, parseObject } from "../../core/json.ts";

const FIRST_CHUNK_BYTES = 16 * 1024;
const NEWLINE = 0x0a;

/** A file's lines from the last one backwards, for about `mostBytes`. None if it does not exist. */
export function* linesFromEnd(path: string, mostBytes: number): Generator<string> {
  const file = unlessMissing(() => Deno.openSync(path));
  if (!file) return;
  try {
    const { size } = file.statSync();
    for (let end = size, length = FIRST_CHUNK_BYTES; end > 0 && length <= mostBytes; length *= 2) {
      const start = Math.max(0, end - length);
      const bytes = bytesAt(file, start, end - start);
      // The first line may have begun earlier, so it is left to the next chunk.
      const cut = start === 0 ? 0 : bytes.indexOf(NEWLINE);
      if (cut < 0) continue;
      yield* toText(bytes.subarray(cut)).split("\n").reverse();
      end = start + cut;
    }
  } finally {
    file.close();
  }
}

/** The same as JSON objects. Only lines in which `wanted` occurs are parsed. */
export function* recordsFromEnd(path: string, wanted: RegExp, mostBytes: number = 512 * 1024): Generator<JsonObject> {
  for (const line of linesFromEnd(path, mostBytes)) {
    const record = wanted.test(line) && parseObject(line);
    if (record) yield record;
  }
}

/** About the first `length` bytes of a file, as text. */
export function startOfFile(path: string, length: number): string {
  const file = unlessMissing(() => Deno.openSync(path));
  try {
    return file ? toText(bytesAt(file, 0, length)) : "";
  } finally {
    file?.close();
  }
}
