import type { Facts } from "../../agents/events.ts";
import { findAgent } from "../../agents/registry.ts";
import { type Entry, newReading, type Source } from "../../agents/source.ts";
import { causeOf, isMissing } from "../../core/errors.ts";
import { stampOf } from "../../core/stamps.ts";
import { fingerprint } from "../../core/text.ts";
import { warn } from "../../core/warnings.ts";
import { type Index, isSqliteError } from "../db/database.ts";
import { EVENT_TABLES, idRange } from "../db/schema.ts";
import type { Changes } from "./changes.ts";
import { contestRecords, seniority } from "./duplicates.ts";
import { EventWriter, type Tally } from "./event_writer.ts";

/** An entry as the index holds it. */
export interface Tracked {
  id: number;
  source: Source;
  home: string;
  entry: Entry;
}

/** Where reading stopped, and how to tell whether the file has only grown since. */
interface Progress extends Tally {
  offset: number;
  size: number;
  stamp: number;
  inode: number | null;
  digest: number;
  state: Record<string, unknown>;
}

interface StoredFile {
  skipped: number;
  facts: string;
  progress: string;
}

const DIGEST_BYTES = 256;
/** Rereading a file this small costs less than the doubt about an edit that its stamp does not show. */
const SMALL_FILE_BYTES = 64 * 1024;

class SessionDeleted extends Error {}

/** Removes all that a file gave. */
export function forgetFile(index: Index, changes: Changes, file: number): void {
  const stored = index.get<{ session: string | null }>("SELECT session FROM files WHERE id = ?", file);
  if (stored) forgetEvents(index, changes, file, stored.session);
}

function forgetEvents(index: Index, changes: Changes, file: number, session: string | null): void {
  const range = idRange(file);
  const mentioned = index.json<(string | null)[]>(
    `SELECT json_group_array(session) FROM
       (SELECT session FROM labels WHERE file = ? UNION SELECT session FROM commands WHERE id BETWEEN ? AND ?)`,
    file,
    ...range,
  );
  for (const id of [session, ...mentioned]) {
    if (id === null) continue;
    changes.sessions.add(id);
    // Its logged commands may have been hidden behind this file's.
    index.run("UPDATE commands SET abandoned = 0 WHERE session = ? AND abandoned", id);
  }
  contestRecords(index, changes, file);
  for (const table of EVENT_TABLES) index.run(`DELETE FROM ${table} WHERE id BETWEEN ? AND ?`, ...range);
  index.run("DELETE FROM labels WHERE file = ?", file);
  index.run("DELETE FROM files WHERE id = ?", file);
}

/** Reads what is new in a file. Returns false, after one warning, if it cannot be read. */
export async function ingestFile(
  index: Index,
  changes: Changes,
  tracked: Tracked,
  info: Deno.FileInfo | undefined,
  onEvent?: () => void,
): Promise<boolean> {
  const { id, source, home, entry } = tracked;
  const stored = index.get<StoredFile>("SELECT skipped, facts, progress FROM files WHERE id = ?", id);
  const reading = newReading(entry, home, (event) => {
    if (changes.deleted.has(reading.facts.session ?? "")) throw new SessionDeleted();
    writer.write(event);
    onEvent?.();
  });
  const progress: Progress = { events: 0, prompts: 0, updated: 0, ...whereStopped(entry, info, 0), state: {} };
  const writer = new EventWriter(index, changes, id, progress);
  let rank: string | undefined;
  try {
    if (stored && info && hasOnlyGrown(entry.path, info, JSON.parse(stored.progress))) {
      const { offset, state } = Object.assign(progress, JSON.parse(stored.progress));
      Object.assign(reading, { offset, state, facts: JSON.parse(stored.facts), skipped: stored.skipped });
      rank = String(seniority(reading.facts));
    } else if (stored) forgetFile(index, changes, id);
    if (entry.version === undefined && !info?.isFile) return true;
    await source.read(reading);
    if (changes.deleted.has(reading.facts.session ?? "")) throw new SessionDeleted();
    writer.flush();
    Object.assign(progress, whereStopped(entry, info, reading.offset), { state: reading.state });
  } catch (error) {
    if (isSqliteError(error)) throw error;
    const { session, subagent } = reading.facts;
    forgetEvents(index, changes, id, session ?? null);
    if (error instanceof SessionDeleted) {
      // Only the id stays, so that the file is read again if the session is brought back.
      storeFile(index, tracked, info, { session, subagent }, 0, { ...progress, offset: 0, state: {} });
      return true;
    }
    if (!isMissing(error)) warn(`cannot read ${entry.path}: ${causeOf(error)}`);
    return false;
  }
  if (rank && rank !== String(seniority(reading.facts))) contestRecords(index, changes, id);
  if (reading.facts.session !== undefined) changes.sessions.add(reading.facts.session);
  storeFile(index, tracked, info, reading.facts, reading.skipped, progress);
  return true;
}

function storeFile(
  index: Index,
  { id, source, home, entry }: Tracked,
  info: Deno.FileInfo | undefined,
  facts: Facts,
  skipped: number,
  progress: Progress,
): void {
  const origin = entry.keptFor ?? { tool: source.name, home, path: entry.path };
  const role = !findAgent(origin.tool) ? "log" : facts.subagent ? "subagent" : "main";
  const modified = info?.mtime?.getTime() ?? 0;
  index.run(
    `INSERT OR REPLACE INTO files VALUES (?1, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?,
       (SELECT abandoned_from FROM files WHERE id = ?1), ?, ?)`,
    ...[id, facts.session ?? null, role, entry.keptFor ? 1 : 0, origin.tool, origin.home, origin.path],
    ...[
      entry.keptFor?.born ?? info?.birthtime?.getTime() ?? 0,
      skipped,
      progress.prompts,
      progress.updated || modified,
    ],
    JSON.stringify(facts),
    JSON.stringify(progress),
  );
}

function whereStopped(
  entry: Entry,
  info: Deno.FileInfo | undefined,
  offset: number,
): Omit<Progress, keyof Tally | "state"> {
  const digest = offset > 0 ? digestOf(entry.path, offset) : 0;
  return { offset, digest, size: info?.size ?? 0, stamp: stampOf(info), inode: info?.ino ?? null };
}

function hasOnlyGrown(path: string, info: Deno.FileInfo, before: Progress): boolean {
  const isUntouched = stampOf(info) === before.stamp;
  return before.offset > 0 && info.ino === before.inode &&
    (info.size > before.size || (isUntouched && info.size > SMALL_FILE_BYTES)) &&
    digestOf(path, before.offset) === before.digest;
}

/** Stands for the first bytes of a file and the last ones before `offset`. */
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
