// Turns the journals and marks of the earlier xmarks into rows.
import type { Context } from "../core/context.ts";
import { unlessMissing } from "../core/errors.ts";
import { readText, writeAtomic } from "../core/files.ts";
import { asText, type JsonObject, parseObject } from "../core/json.ts";
import { dataDir } from "../core/paths.ts";
import { nameOfKey } from "../core/session.ts";
import { plural } from "../core/text.ts";
import { Deletions } from "../marks/deletions.ts";
import { mergeRows, readRows } from "../marks/rows.ts";
import { PARKED_MARKS } from "./earlier_xmarks.ts";

const MARK_COLUMNS = ["name", "dir", "session_id", "note", "date", "first_message", "home", "tool"];
const JOURNAL_COLUMNS = ["date", "session_id", "dir", "home", "reason", "summary"];

function isJournal(path: string): boolean {
  return /journal[^/]*$/.test(path);
}

export function convert(files: string[], target: string, context: Context): void {
  const journal = files.filter(isJournal).flatMap((path) => readEarlierFile(path, context));
  const marks = files.filter((path) => !isJournal(path)).flatMap((path) => readEarlierFile(path, context));
  const settled = new Set(
    [...readRows(target).rows.keys().map(nameOfKey), ...new Deletions().names()].map(({ id }) => id),
  );
  const lines = [...Map.groupBy([...journal, ...marks], (row) => String(row.session_id))].flatMap(([id, rows]) => {
    const ended = rows.findLast((row) => !row.starred);
    const mark = mergeRows(rows.filter((row) => row.starred));
    const { tool, starred = false, name = null, names, note = null } = mark ?? {} as JsonObject;
    const row = { ...mark, ...ended, tool: tool || ended?.tool || "claude", starred, name, names, note };
    return settled.has(id) ? [] : [`${JSON.stringify(row)}\n`];
  });
  const existing = readText(target)?.replace(/(?<=[^\n])$/, "\n") ?? "";
  if (lines.length > 0) writeAtomic(target, existing + lines.join(""));
  for (const path of files) {
    let backup = path.endsWith(PARKED_MARKS) ? `${dataDir()}/marks.tsv.bak` : `${path}.bak`;
    while (unlessMissing(() => Deno.lstatSync(backup))) backup += ".bak";
    Deno.renameSync(path, backup);
  }
}

function readEarlierFile(path: string, context: Context): JsonObject[] {
  const columns = isJournal(path) ? JOURNAL_COLUMNS : MARK_COLUMNS;
  const lines = (readText(path) ?? "").split(/\r?\n/).filter((line) => line.trim());
  const rows = lines.map((line) => {
    if (path.endsWith(".jsonl")) return parseObject(line) ?? {};
    return Object.fromEntries(line.split("\t").slice(0, columns.length).map((cell, at) => [columns[at], cell]));
  }).filter((row) => asText(row.session_id));
  const unreadable = lines.length - rows.length;
  if (unreadable > 0) context.warn(`${path}: ${plural(unreadable, "line")} could not be upgraded; see its .bak copy`);
  return isJournal(path) ? rows : rows.map(({ first_message, note, ...mark }) => ({
    ...mark,
    reason: null,
    summary: first_message === "-" ? null : first_message,
    starred: true,
    note: note === "-" ? null : asText(note),
  }));
}
