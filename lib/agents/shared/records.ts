import { toText } from "../../core/files.ts";
import { type JsonObject, parseObject } from "../../core/json.ts";
import { HAS_CONTENT, type Reading } from "../source.ts";
import type { Line } from "./line.ts";
import { fileChunks, LineSplitter } from "./lines.ts";

export interface RecordHandler {
  /** Deals with a line without parsing it. True only for shapes it is sure of. */
  shortcut?(line: Line): boolean;
  record(record: JsonObject): void;
  /** Matches the lines that a session has even if nothing was said in it. All others count as its substance. */
  routine?: RegExp;
}

const CARRIES_TEXT = /^[^{]|"(?:message|content|text|parts|prompt|body)" ?:/;

/** Passes each JSON line of a file to `handler`, and advances `reading.offset` past what is complete. */
export async function readRecords(reading: Reading, handler: RecordHandler): Promise<void> {
  const weigh = (text: string): void => {
    if (reading.substance >= HAS_CONTENT || !text.trim() || handler.routine?.test(text) !== false) return;
    reading.substance += CARRIES_TEXT.test(text) ? HAS_CONTENT / 2 : 1;
  };
  const splitter = new LineSplitter((line) => {
    if (line === null) return void reading.skipped++;
    if (handler.shortcut?.(line)) return;
    const text = line.text();
    weigh(text);
    const record = parseObject(text);
    if (record) return handler.record(record);
    const { records, torn } = salvage(text);
    if (torn) reading.skipped++;
    for (const found of records) handler.record(found);
  });
  let rest: Uint8Array;
  try {
    if (reading.content) {
      for await (const chunk of reading.content) splitter.push(chunk);
    } else for (const chunk of fileChunks(reading.entry.path, reading.offset)) splitter.push(chunk);
  } finally {
    // A search throws to stop at its first match, and the next file needs the splitter's memory.
    rest = splitter.finish();
  }

  // A last line without a newline counts once it is whole.
  const last = rest.length > 0 ? parseObject(toText(rest)) : undefined;
  if (last) handler.record(last);
  else if (handler.routine && rest.length > 1000 && rest[0] !== "{".charCodeAt(0)) reading.substance = HAS_CONTENT;
  // A stream cannot be entered in the middle.
  if (!reading.content) reading.offset += splitter.consumed + (last ? rest.length : 0);
}

/**
 * A writer that died in mid-line leaves the next record glued to the stump. This finds the whole ones, from the end.
 */
function salvage(text: string): { records: JsonObject[]; torn: boolean } {
  const records: JsonObject[] = [];
  let rest = text.trimEnd();
  while (rest.endsWith("}")) {
    const start = startOfLastObject(rest);
    const record = start < 0 ? undefined : parseObject(rest.slice(start));
    if (!record) break;
    records.push(record);
    rest = rest.slice(0, start).trimEnd();
  }
  return { records: records.reverse(), torn: rest !== "" };
}

function startOfLastObject(text: string): number {
  let depth = 0;
  let inString = false;
  for (let at = text.length - 1; at >= 0; at--) {
    const char = text[at];
    if (char === '"') {
      let slashes = 0;
      while (text[at - slashes - 1] === "\\") slashes++;
      if (slashes % 2 === 0) inString = !inString;
    } else if (inString) continue;
    else if (char === "}") depth++;
    else if (char === "{" && --depth === 0) return at;
  }
  return -1;
}
