import { namesIn, readText, removePath, statOf, writeAtomic } from "../core/files.ts";
import { asInteger, type JsonObject, parseObject } from "../core/json.ts";
import { archiveDir, sessionsFile } from "../core/paths.ts";
import type { Session } from "../index/query/sessions.ts";
import { asWriter, copyFile, copyFiles, inspect, isOnlyCopy, openCopy, withAsides } from "../marks/kept/folder.ts";
import { Damage } from "../marks/kept/pack.ts";
import { readRows, withSessionsLock } from "../marks/rows.ts";

export interface OldCopy {
  path: string;
  /** Absent if the copy is too damaged to tell. */
  session?: Session;
  bytes: number;
  /** It has messages that are nowhere else. */
  isLast: boolean;
}

/** The copies of unstarred sessions whose last message came before `time`. */
export function oldCopies(sessions: Session[], time: number): OldCopy[] {
  const byCopy = new Map(sessions.map((session) => [copyFile(session.id), session]));
  const isStarred = starTest();
  const names = asideNames();
  const found: OldCopy[] = [];
  // What was set aside may have outlived its copy.
  const paths = new Set([...copyFiles(), ...names.map((name) => `${archiveDir()}/${name.replace(/\.\d+$/, "")}`)]);
  for (const path of [...paths].filter((path) => !isStarred(path))) {
    const files = withAsides(path, names).filter(statOf);
    using file = openCopy(files.at(-1) ?? path);
    if (!file) continue;
    const pack = inspect(file);
    const session = byCopy.get(path);
    const packed = pack instanceof Damage ? file.statSync().mtime?.getTime() ?? 0 : pack.manifest.updated;
    if (Math.max(packed, session?.updated ?? 0) >= time) continue;
    const bytes = files.reduce((sum, each) => sum + (statOf(each)?.size ?? 0), 0);
    found.push({ path, session, bytes, isLast: !session || isOnlyCopy(session) || files[0] !== path });
  }
  return found;
}

/** Removes those that still have no star, and returns them. */
export function removeCopies(copies: OldCopy[]): Promise<OldCopy[]> {
  return asWriter(() =>
    withSessionsLock(() => {
      const isStarred = starTest();
      const names = asideNames();
      const removed = copies.filter(({ path }) => !isStarred(path));
      // Removing comes first, since the disk may be too full for anything else.
      for (const { path } of removed) withAsides(path, names).forEach(removePath);
      const pruned = prunedSessions();
      for (const { session } of removed) if (session?.transcript) pruned[session.id] = session.updated;
      writeAtomic(prunedFile(), `${JSON.stringify(pruned)}\n`);
      return removed;
    })
  );
}

/** A test for sessions that must not be kept again, because they were pruned and nothing was said in them since. */
export function prunedTest(): (session: Session) => boolean {
  const pruned = prunedSessions();
  return ({ id, updated = 0 }) => updated <= (asInteger(pruned[id]) ?? -1);
}

function prunedFile(): string {
  return `${archiveDir()}/pruned.json`;
}

function prunedSessions(): JsonObject {
  return parseObject(readText(prunedFile()) ?? "") ?? {};
}

function asideNames(): string[] {
  return namesIn(archiveDir()).filter((name) => /\.kept\.\d+$/.test(name));
}

/** A line of sessions.jsonl that cannot be read may hold a star, so a session that it mentions counts as starred. */
function starTest(): (copy: string) => boolean {
  const { rows, unreadable } = readRows();
  const lines = (readText(sessionsFile()) ?? "").split("\n");
  const words = unreadable.flatMap((number) => lines[number - 1]?.replaceAll("\0", "").match(/[\w.-]+/g) ?? []);
  const starred = [...rows].flatMap(([id, row]) => JSON.parse(row).starred === true ? [id] : []);
  const copies = new Set([...starred, ...words].map(copyFile));
  return (copy) => copies.has(copy);
}
