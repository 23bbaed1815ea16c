// One small file for each open session, with what its latest hook saw.
import type { HookNote } from "../agents/open_signs.ts";
import { inheritOwner, makeDir, namesIn, readText, removePath, statOf } from "../core/files.ts";
import { asInteger, asText, parseObject } from "../core/json.ts";
import { dataDir, fileNameOf } from "../core/paths.ts";
import type { ProcessTable } from "../core/process_table.ts";
import { GRACE_DAYS, sessionKey, type SessionName } from "../core/session.ts";
import { DAY } from "../core/time.ts";

function notesDir(): string {
  return `${dataDir()}/open`;
}

function noteFile(session: SessionName): string {
  return `${notesDir()}/${fileNameOf(sessionKey(session))}.json`;
}

function noteIn(path: string): HookNote | undefined {
  const note = parseObject(readText(path) ?? "");
  const isWhole = note && [note.tool, note.id, note.home].every(asText) && [note.pid, note.time].every(asInteger);
  return isWhole ? note as unknown as HookNote : undefined;
}

function isLive(note: HookNote, processes: ProcessTable): boolean {
  return note.machine === processes.machine && processes.stillRuns(note.pid, note);
}

export function readNote(session: SessionName): HookNote | undefined {
  return noteIn(noteFile(session));
}

/** The notes whose process still runs on this machine, oldest first. */
export function liveNotes(processes: ProcessTable): HookNote[] {
  return namesIn(notesDir()).filter((name) => name.endsWith(".json"))
    .flatMap((name) => noteIn(`${notesDir()}/${name}`) ?? [])
    .filter((note) => isLive(note, processes)).sort((a, b) => a.time - b.time);
}

/** A note means nothing after a crash, so it is written without waiting for a lock or the disk. */
export function writeNote(note: HookNote): void {
  const temporary = `${noteFile(note)}.${Deno.pid}`;
  makeDir(notesDir());
  Deno.writeTextFileSync(temporary, JSON.stringify(note), { mode: 0o600 });
  inheritOwner(temporary);
  Deno.renameSync(temporary, noteFile(note));
}

export function removeNote(session: SessionName): void {
  const name = `${fileNameOf(sessionKey(session))}.json`;
  for (const each of namesIn(notesDir())) if (each.startsWith(name)) removePath(`${notesDir()}/${each}`);
}

/**
 * Removes the notes that killed sessions left. We cannot tell whether a process on another machine still runs, so its
 * note is removed only when it is old.
 */
export function removeDeadNotes(processes: ProcessTable): void {
  for (const path of namesIn(notesDir()).map((name) => `${notesDir()}/${name}`)) {
    const note = noteIn(path);
    const isDead = note?.machine === processes.machine
      ? !isLive(note, processes)
      : Date.now() - Number(statOf(path)?.mtime) > GRACE_DAYS * DAY;
    if (isDead) removePath(path);
  }
}
