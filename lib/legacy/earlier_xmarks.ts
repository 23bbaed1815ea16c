import type { Context } from "../core/context.ts";
import { unlessMissing } from "../core/errors.ts";
import { makeDir, namesIn, readText, statOf, writeAtomic } from "../core/files.ts";
import { asText, type JsonObject, parseObject } from "../core/json.ts";
import { withLock } from "../core/lock.ts";
import { dataDir, homeDir, isWindows } from "../core/paths.ts";
import { nameOfKey } from "../core/session.ts";
import { plural } from "../core/text.ts";
import { Deletions } from "../marks/deletions.ts";
import { mergeRows, readRows } from "../marks/rows.ts";

const MARK_COLUMNS = ["name", "dir", "session_id", "note", "date", "first_message", "home", "tool"];
const JOURNAL_COLUMNS = ["date", "session_id", "dir", "home", "reason", "summary"];
const SPLIT_FILES = ["journal.tsv", "journal.jsonl", "marks.tsv", "marks.jsonl"];
/** The oldest marks file has the data folder's name, and waits under this one while the folder is made. */
const PARKED_MARKS = ".xmarks-marks";

/**
 * Brings the files of earlier releases into ~/.xmarks/sessions.jsonl. The originals are renamed to .bak last,
 * and sessions that already have a row are left alone, so an interrupted run is simply repeated.
 */
export async function upgradeEarlierFiles(context: Context): Promise<void> {
  // The earlier releases never ran on Windows.
  if (isWindows) return;
  const data = statOf(dataDir());
  if (data?.isDirectory && data.mode! & 0o077) closeToOthers(dataDir());
  if (data?.isDirectory ? earlierFiles().length === 0 : !hasEarlierRoot()) return;
  // No side file can be locked while ~/.xmarks may still be a file.
  const home = Deno.openSync(homeDir());
  try {
    await home.lock(true);
    const folder = `${homeDir()}/.agentmarks`;
    if (!statOf(dataDir()) && statOf(folder)?.isDirectory) Deno.renameSync(folder, dataDir());
    if (statOf(dataDir())?.isFile) Deno.renameSync(dataDir(), `${homeDir()}/${PARKED_MARKS}`);
    makeDir(dataDir());
    Deno.chmodSync(dataDir(), 0o700);
    const target = `${dataDir()}/sessions.jsonl`;
    await withLock(target, () => convert(earlierFiles(), target, context));
  } finally {
    home.close();
  }
}

/** The earlier releases left their folder, with prompts in it, readable by everyone. */
function closeToOthers(folder: string): void {
  try {
    Deno.chmodSync(folder, 0o700);
  } catch {
    // The home is read-only for now; a later run does it.
  }
}

function hasEarlierRoot(): boolean {
  return statOf(dataDir()) !== undefined || statOf(`${homeDir()}/.agentmarks`)?.isDirectory === true ||
    earlierFiles().length > 0;
}

function earlierFiles(): string[] {
  const present = namesIn(dataDir());
  return [".xmarks-journal", PARKED_MARKS].map((name) => `${homeDir()}/${name}`).filter(statOf)
    .concat(SPLIT_FILES.filter((name) => present.includes(name)).map((name) => `${dataDir()}/${name}`));
}

function isJournal(path: string): boolean {
  return /journal[^/]*$/.test(path);
}

function convert(files: string[], target: string, context: Context): void {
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
