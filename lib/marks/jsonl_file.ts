import { concatBytes, readBytes, toBytes, toText, writeAtomic } from "../files.ts";
import { type JsonObject, parseObject } from "../json.ts";

/**
 * Takes one session's rows out of a JSON-lines file and appends what `replace` makes of them; undefined changes
 * nothing. Every other line keeps its exact bytes, readable or not. The caller holds the file's lock.
 */
export function replaceRows(
  path: string,
  sessionId: string,
  replace: (rows: JsonObject[]) => JsonObject[] | undefined,
): void {
  const bytes = readBytes(path) ?? new Uint8Array();
  const found = findRows(toText(bytes), sessionId);
  const replacements = replace([...found.values()]);
  if (!replacements || found.size + replacements.length === 0) return;

  const parts: Uint8Array[] = [];
  let keptFrom = 0;
  for (let line = 0, start = 0; start < bytes.length; line++) {
    const end = bytes.indexOf(10, start) + 1 || bytes.length;
    if (found.has(line)) {
      parts.push(bytes.subarray(keptFrom, start));
      keptFrom = end;
    }
    start = end;
  }
  parts.push(bytes.subarray(keptFrom));
  if (keptFrom < bytes.length && bytes.at(-1) !== 10) parts.push(toBytes("\n"));
  parts.push(toBytes(replacements.map((row) => `${JSON.stringify(row)}\n`).join("")));
  writeAtomic(path, concatBytes(parts));
}

/** One session's rows by line number, without parsing the others. */
export function findRows(text: string, sessionId: string): Map<number, JsonObject> {
  const rows = new Map<number, JsonObject>();
  // JSON writers differ in how they escape anything but these characters.
  const cue = /^[\w-]*/.exec(sessionId)![0];
  if (!text.includes(cue)) return rows;
  for (const [number, line] of text.split("\n").entries()) {
    const row = line.includes(cue) ? parseObject(line.trim()) : undefined;
    if (row?.session_id === sessionId) rows.set(number, row);
  }
  return rows;
}
