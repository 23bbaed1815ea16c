import { readText, removePath, writeAtomic } from "../core/files.ts";
import { dataDir, deletedFile, fileNameOf } from "../core/paths.ts";
import { nameOfKey, sessionKey, type SessionName } from "../core/session.ts";
import { dropPending } from "./pending.ts";

/** The sessions that `xd` removed. The file has `AGENT:ID` on each line; a bare id, as 1.0 wrote it, is any agent's. */
export class Deletions {
  readonly lines: Set<string>;

  constructor(lines: Iterable<string> = (readText(deletedFile()) ?? "").split(/\s+/).filter(Boolean)) {
    this.lines = new Set(lines);
  }

  has({ tool, id }: SessionName): boolean {
    return this.lines.size > 0 && (this.lines.has(`${tool}:${fileNameOf(id)}`) || this.lines.has(fileNameOf(id)));
  }

  /** `tool` is empty where the file does not name it. */
  names(): SessionName[] {
    return Array.from(this.lines, (line) => {
      const { tool, id } = nameOfKey(line.includes(":") ? line : `:${line}`);
      return { tool, id: /^(?:[^%]|%[0-9a-f]{2})*$/i.test(id) ? decodeURIComponent(id) : id };
    });
  }
}

export function isDeleted(session: SessionName): boolean {
  return new Deletions().has(session);
}

/** The caller holds the lock of the rows. */
export function setDeleted(sessions: SessionName | SessionName[], deleted: boolean): void {
  const deletions = new Deletions();
  const changed = [sessions].flat().filter((session) => deletions.has(session) !== deleted);
  for (const { tool, id } of changed) {
    const line = `${tool ? `${tool}:` : ""}${fileNameOf(id)}`;
    for (const each of [line, fileNameOf(id)]) deletions.lines.delete(each);
    if (deleted) deletions.lines.add(line);
    // An `xd` that was cut short must not be finished after the session has come back.
    else dropPending("erase", { tool, id });
  }
  if (changed.length > 0) writeAtomic(deletedFile(), Array.from(deletions.lines, (line) => `${line}\n`).join(""));
  if (!deleted) changed.map(recordsFile).forEach(removePath);
}

function recordsFile(session: SessionName): string {
  return `${dataDir()}/deleted-records/${fileNameOf(sessionKey(session))}.json`;
}

/** Stores the fingerprints of a deleted session's records, so that a fork does not show its copies as its own. */
export function noteDeletedRecords(session: SessionName, fingerprints: number[]): void {
  if (fingerprints.length > 0) writeAtomic(recordsFile(session), JSON.stringify(fingerprints));
}

/**
 * The fingerprints of one session's records, or of those of all deleted sessions. A session that was rescued may have
 * left its file behind.
 */
export function deletedRecords(session?: SessionName): number[] {
  const files = (session ? [session] : new Deletions().names()).map(recordsFile);
  return files.flatMap((file) => readText(file)?.match(/\d+/g)?.map(Number) ?? []);
}
