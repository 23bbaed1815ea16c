import { AGENTS } from "../agents/registry.ts";
import { readText, removePath, statOf, writeAtomic } from "../core/files.ts";
import { asInteger, type JsonObject, parseObject } from "../core/json.ts";
import type { Lock } from "../core/lock.ts";
import { archiveDir, basename, fileNameOf, sessionsFile } from "../core/paths.ts";
import { GRACE_DAYS, nameOfKey, type Session, sessionKey } from "../core/session.ts";
import { DAY } from "../core/time.ts";
import {
  copyFiles,
  earlierCopies,
  isOnlyCopy,
  isStarredElsewhere,
  manifestAt,
  withEarlierCopies,
} from "../marks/kept/folder.ts";
import type { Manifest } from "../marks/kept/pack.ts";
import { lockCopies, removeAbandonedWork } from "../marks/kept/writers.ts";
import { readRows, withRowsLock } from "../marks/rows.ts";

/** Each lock takes an open file, and a process may have only so many. */
const LOCKS_AT_ONCE = 64;

export interface OldCopy {
  path: string;
  /** Absent if the copy is too damaged to tell. */
  manifest?: Manifest;
  session?: Session;
  bytes: number;
  /** It has messages that are nowhere else. */
  isLast: boolean;
}

/** The copies of unstarred sessions whose last message came before `time`. */
export function oldCopies(sessions: Session[], time: number): OldCopy[] {
  const byKey = new Map(sessions.map((session) => [sessionKey(session), session]));
  const isStarred = starTest();
  const earlier = earlierCopies();
  // An earlier copy may still be there after the copy that replaced it has gone.
  return [...new Set([...copyFiles(), ...earlier.map(({ of }) => of)])].flatMap((path) => {
    const files = withEarlierCopies(path, earlier).filter(statOf);
    const manifest = manifestAt(files.at(-1) ?? path);
    const session = manifest
      ? byKey.get(sessionKey(manifest))
      : sessions.find(({ id }) => basename(path) === `${fileNameOf(id)}.kept`);
    const packed = manifest?.updated ?? statOf(files.at(-1) ?? path)?.mtime?.getTime() ?? Infinity;
    if (Math.max(packed, session?.updated ?? 0) >= time || isStarred(path, manifest)) return [];
    const bytes = files.reduce((sum, each) => sum + (statOf(each)?.size ?? 0), 0);
    return { path, manifest, session, bytes, isLast: !session || isOnlyCopy(session) || files[0] !== path };
  });
}

/** Removes those that still have no star, and returns them. */
export async function removeCopies(copies: OldCopy[]): Promise<OldCopy[]> {
  await removeAbandonedWork();
  const removed: OldCopy[] = [];
  const byId = Map.groupBy(copies, ({ path, manifest }) => manifest?.id ?? idInName(path));
  // Every process takes locks in the order of the ids, so that no two wait for each other.
  const ids = [...byId.keys()].sort();
  for (let at = 0; at < ids.length; at += LOCKS_AT_ONCE) {
    const some = ids.slice(at, at + LOCKS_AT_ONCE);
    const locks: Lock[] = [];
    try {
      for (const id of some) locks.push(await lockCopies(id));
      removed.push(...await withRowsLock(() => removeUnstarred(some.flatMap((id) => byId.get(id)!))));
    } finally {
      for (const lock of locks) lock.release();
    }
  }
  return removed;
}

function removeUnstarred(copies: OldCopy[]): OldCopy[] {
  const isStarred = starTest();
  const earlier = earlierCopies();
  const removed = copies.filter(({ path, manifest }) => !isStarred(path, manifest));
  // Removing comes first, since the disk may be too full for anything else.
  for (const { path } of removed) withEarlierCopies(path, earlier).forEach(removePath);
  const pruned = prunedSessions();
  for (const { session } of removed) if (session?.transcript) pruned[session.id] = session.updated;
  writeAtomic(prunedFile(), `${JSON.stringify(pruned)}\n`);
  return removed;
}

function idInName(copy: string): string {
  return basename(copy).replace(/(?:@\w+)?\.kept$/, "");
}

/** Erases the copies that a transcript superseded long enough ago. Nothing else writes to those. */
export function eraseSupersededCopies(): void {
  for (const { path, isSuperseded, time } of earlierCopies()) {
    if (isSuperseded && Date.now() - time >= GRACE_DAYS * DAY) removePath(path);
  }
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

/** Returns a test for starred sessions. In doubt, a session counts as starred. */
function starTest(): (copy: string, manifest: Manifest | undefined) => boolean {
  const { rows, unreadable } = readRows();
  const text = readText(sessionsFile());
  // A line that cannot be read may hold a star.
  const words = unreadable.flatMap((number) =>
    text?.split("\n")[number - 1]?.replaceAll("\0", "").match(/[\w.-]+/g) ?? []
  );
  const starred = [...rows].flatMap(([key, row]) => JSON.parse(row).starred === true ? [nameOfKey(key).id] : []);
  const names = new Set([...starred, ...words].map(fileNameOf));
  return (copy, manifest) => {
    const id = idInName(copy);
    // 1.0 did not mark starred copies, so without sessions.jsonl there is no way to tell which they are.
    const isUnmarked = text === undefined && !manifest?.followsAgent;
    return names.has(id) || isUnmarked ||
      (manifest ? [manifest] : AGENTS.map(({ name }) => ({ tool: name, id }))).some(isStarredElsewhere);
  };
}
