import type { Facts } from "../../agents/events.ts";
import { findAgent } from "../../agents/registry.ts";
import { type Entry, HAS_CONTENT, newReading, type Reading } from "../../agents/source.ts";
import { sessionKey } from "../../core/session.ts";
import { stampOf } from "../../core/stamps.ts";
import { fingerprint } from "../../core/text.ts";
import { type Index, isSqliteError } from "../db/database.ts";
import { EVENT_TABLES, idRange } from "../db/schema.ts";
import type { Changes } from "./changes.ts";
import { Clock } from "./clock.ts";
import { contestRecords, seniority } from "./duplicates.ts";
import { emptyTally, EventRows, type Tally } from "./event_rows.ts";
import { EventWriter } from "./event_writer.ts";
import type { Followed } from "./roots.ts";
import type { Recording } from "./second_thread.ts";
import type { Depth } from "./survey.ts";

/** An entry as the index holds it. */
export interface Tracked extends Followed {
  id: number;
}

/** Where reading stopped, and how to tell whether the file has only grown since. */
interface Progress extends Tally {
  offset: number;
  size: number;
  stamp: number;
  inode: number | null;
  digest: number;
  state: Record<string, unknown>;
  substance: number;
}

interface StoredFile {
  skipped: number;
  facts: string;
  progress: string;
}

const DIGEST_BYTES = 256;
/** A file this small is always read from its start. That is cheap, and cannot miss an edit in its middle. */
const SMALL_FILE_BYTES = 64 * 1024;

class SessionDeleted extends Error {}

/** Removes all that a file gave. */
export function forgetFile(index: Index, changes: Changes, file: number): void {
  const stored = index.get<{ session: string | null }>("SELECT session FROM files WHERE id = ?", file);
  if (stored) forgetEvents(index, changes, file, stored.session);
}

function forgetEvents(index: Index, changes: Changes, file: number, session: string | null): void {
  const range = idRange(file);
  const mentioned = index.column<string | null>(
    "SELECT session FROM labels WHERE file = ? UNION SELECT reported_for FROM commands WHERE id BETWEEN ? AND ?",
    file,
    ...range,
  );
  for (const key of [session, ...mentioned].filter((key) => key !== null)) {
    changes.sessions.add(key);
    // The commands that hooks reported for it may have been hidden behind this file's.
    index.run("UPDATE commands SET repeats = NULL WHERE reported_for = ? AND repeats IS NOT NULL", key);
  }
  contestRecords(index, changes, file);
  for (const table of EVENT_TABLES) index.run(`DELETE FROM ${table} WHERE id BETWEEN ? AND ?`, ...range);
  for (const table of ["labels", "aliases", "skimmed"]) index.run(`DELETE FROM ${table} WHERE file = ?`, file);
  index.run("DELETE FROM files WHERE id = ?", file);
}

export interface FileToRead {
  tracked: Tracked;
  /** The file as it was just before reading. */
  info: Deno.FileInfo | undefined;
  /** What a new file gave when it was read ahead, perhaps on another thread. */
  recording?: Recording;
  warn: Reading["warn"];
  onEvent(): void;
}

/** Reads what is new in a file, and gives the depth at which it must be checked. Throws if it cannot be read. */
export async function readFile(
  index: Index,
  changes: Changes,
  { tracked, info, recording, warn, onEvent }: FileToRead,
): Promise<Depth> {
  const { id, source, home, entry } = tracked;
  const tool = entry.keptFor?.tool ?? source.name;
  const stored = index.get<StoredFile>("SELECT skipped, facts, progress FROM files WHERE id = ?", id);
  const isOfDeleted = (): boolean => changes.deleted.has({ tool, id: reading.facts.session ?? "" });
  const reading = newReading(entry, home, (event) => {
    if (isOfDeleted()) throw new SessionDeleted();
    rows.add(event);
    onEvent();
  });
  const fresh = (): Progress => ({
    ...emptyTally(),
    ...whereStopped(entry, info, 0),
    state: {},
    substance: 0,
  });
  const progress = fresh();
  const writer = new EventWriter(index, changes, id, tool);
  let namesDeleted = false;
  const rows = new EventRows(id, progress, new Clock(progress, info), (write) => writer.write(write), (session) => {
    const isDeleted = changes.deleted.has(session);
    if (isDeleted) namesDeleted = true;
    else changes.sessions.add(sessionKey(session));
    return !isDeleted;
  });
  let rank: string | undefined;
  try {
    if (stored && info && hasOnlyGrown(entry.path, info, JSON.parse(stored.progress))) {
      const { offset, state, substance } = Object.assign(progress, JSON.parse(stored.progress));
      Object.assign(reading, { offset, state, substance, facts: JSON.parse(stored.facts), skipped: stored.skipped });
      rank = String(seniority(reading.facts));
    } else if (stored) forgetFile(index, changes, id);
    if (entry.version === undefined && !info?.isFile) return "ids";
    if (recording) {
      Object.assign(reading, recording.result);
      Object.assign(progress, recording.tally);
      for (const warning of recording.warnings) warn(warning);
    } else await (await source.load()).read(Object.assign(reading, { warn }));
    if (isOfDeleted()) throw new SessionDeleted();
    for (const write of recording?.writes ?? []) writer.write(write);
    rows.flush();
    // A skimmed file is read again from its start.
    Object.assign(progress, whereStopped(entry, info, recording?.isSkimmed ? 0 : reading.offset), {
      state: reading.state,
      substance: reading.substance,
    });
  } catch (error) {
    if (isSqliteError(error)) throw error;
    const { session, subagent } = reading.facts;
    forgetEvents(index, changes, id, session === undefined ? null : sessionKey({ tool, id: session }));
    if (!(error instanceof SessionDeleted)) throw error;
    // Only the id stays, so that the file is read again if the session is brought back.
    storeFile(index, tracked, info, { session, subagent }, 0, fresh());
    return "sessions";
  }
  if (rank && rank !== String(seniority(reading.facts))) contestRecords(index, changes, id);
  if (reading.facts.session !== undefined) changes.sessions.add(sessionKey({ tool, id: reading.facts.session }));
  storeFile(index, tracked, info, reading.facts, reading.skipped, progress);
  // A trimmed file is read again when a deletion is undone.
  const isTrimmed = (changes.deleted.lines.size > 0 && dropDeletedRecords(index, id)) || namesDeleted;
  if (isTrimmed) index.run("UPDATE files SET trimmed = 1 WHERE id = ?", id);
  if (recording?.isSkimmed) index.run("INSERT INTO skimmed VALUES (?)", id);
  // The first prompt is what makes a session exist.
  return reading.facts.subagent ? "everything" : progress.prompts > 0 ? "sessions" : "ids";
}

/** A fork holds copies of its parent's records. They must not outlast `xd` of the parent as the fork's own. */
function dropDeletedRecords(index: Index, file: number): boolean {
  const dropped = EVENT_TABLES.map((table) =>
    index.run(`DELETE FROM ${table} WHERE id BETWEEN ? AND ? AND +fingerprint IN deleted_records`, ...idRange(file))
  );
  return dropped.some(Boolean);
}

function storeFile(
  index: Index,
  { id, source, home, entry }: Tracked,
  info: Deno.FileInfo | undefined,
  facts: Facts,
  skipped: number,
  progress: Progress,
): void {
  const origin = entry.keptFor ?? { tool: source.name, home, path: entry.path, born: info?.birthtime?.getTime() };
  const { tool, path, born } = origin;
  const role = !findAgent(tool) ? "reports" : facts.subagent ? "subagent" : "main";
  const modified = info ? new Clock(progress, info).modified : null;
  index.run(
    `INSERT INTO files (id, session, role, kept, tool, home, path, born, modified, updated, skipped, unreadable, facts, progress)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
       (session, role, modified, updated, skipped, unreadable, facts, progress) = (?2, ?3, ?9, ?10, ?11, ?12, ?13, ?14)`,
    ...[id, facts.session === undefined ? null : sessionKey({ tool, id: facts.session }), role, entry.keptFor ? 1 : 0],
    ...[tool, origin.home, path, born ?? 0, modified, progress.updated || (modified ?? born ?? 0), skipped],
    Number(progress.events === progress.calls && progress.substance >= HAS_CONTENT),
    JSON.stringify(facts),
    JSON.stringify(progress),
  );
}

function whereStopped(
  entry: Entry,
  info: Deno.FileInfo | undefined,
  offset: number,
): Omit<Progress, keyof Tally | "state" | "substance"> {
  const digest = offset > 0 ? digestOf(entry.path, offset) : 0;
  return { offset, digest, size: info?.size ?? 0, stamp: stampOf(info), inode: info?.ino ?? null };
}

function hasOnlyGrown(path: string, info: Deno.FileInfo, before: Progress): boolean {
  const isUntouched = stampOf(info) === before.stamp;
  return before.offset > 0 && info.ino === before.inode &&
    (info.size > before.size || (isUntouched && info.size > SMALL_FILE_BYTES)) &&
    digestOf(path, before.offset) === before.digest;
}

/** A digest of the first bytes of a file and the last ones before `offset`. */
function digestOf(path: string, offset: number): number {
  const length = Math.min(offset, DIGEST_BYTES);
  const bytes = new Uint8Array(2 * length);
  const file = Deno.openSync(path);
  try {
    file.readSync(bytes.subarray(0, length));
    file.seekSync(offset - length, Deno.SeekMode.Start);
    file.readSync(bytes.subarray(length));
  } finally {
    file.close();
  }
  return fingerprint(Reflect.apply(String.fromCharCode, null, bytes));
}
