// Comparing thousands of rows with the index takes as long as the rest of a command. So a writer leaves a note in the
// cache that says how the file went from one stamp to the next: one row changed, and is now its last line.
import { bytesAt, inheritOwner, readText, toBytes, toText } from "../core/files.ts";
import { asText, parseObject } from "../core/json.ts";
import { cacheDir, sessionsFile } from "../core/paths.ts";
import { stampAt } from "../core/stamps.ts";

function noteFile(): string {
  return `${cacheDir()}/last-change`;
}

/** `before` is the stamp that sessions.jsonl had until `row` was stored. The caller holds the lock. */
export function noteChange(before: number, row: object): void {
  const note = { before, after: stampAt(sessionsFile()), bytes: toBytes(JSON.stringify(row)).length + 1 };
  try {
    Deno.writeTextFileSync(noteFile(), JSON.stringify(note), { mode: 0o600 });
    inheritOwner(noteFile());
  } catch {
    // Then all rows are compared.
  }
}

/** The one row by which the file with the stamp `after` differs from that with `before`, if that is known. */
export function onlyChange(before: number, after: number): [id: string, line: string] | undefined {
  try {
    const note = parseObject(readText(noteFile()) ?? "");
    if (note?.before !== before || note.after !== after) return undefined;
    using file = Deno.openSync(sessionsFile());
    const line = toText(bytesAt(file, file.statSync().size - Number(note.bytes), Number(note.bytes))).trim();
    const id = asText(parseObject(line)?.session_id);
    return id ? [id, line] : undefined;
  } catch {
    return undefined;
  }
}
