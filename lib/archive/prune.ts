import { AGENTS } from "../agents/registry.ts";
import { readText, removePath, statOf, writeAtomic } from "../core/files.ts";
import { asInteger, type JsonObject, parseObject } from "../core/json.ts";
import { archiveDir, basename, fileNameOf, sessionsFile } from "../core/paths.ts";
import { GRACE_DAYS, nameOfKey, type Session, sessionKey } from "../core/session.ts";
import { DAY } from "../core/time.ts";
import {
  asWriter,
  copyFiles,
  earlierCopies,
  isOnlyCopy,
  isStarredElsewhere,
  manifestAt,
  withEarlierCopies,
} from "../marks/kept/folder.ts";
import type { Manifest } from "../marks/kept/pack.ts";
import { readRows, withRowsLock } from "../marks/rows.ts";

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
  // An earlier copy may have outlived the one that took its place.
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
export function removeCopies(copies: OldCopy[]): Promise<OldCopy[]> {
  return asWriter(() =>
    withRowsLock(() => {
      const isStarred = starTest();
      const earlier = earlierCopies();
      const removed = copies.filter(({ path, manifest }) => !isStarred(path, manifest));
      // Removing comes first, since the disk may be too full for anything else.
      for (const { path } of removed) withEarlierCopies(path, earlier).forEach(removePath);
      const pruned = prunedSessions();
      for (const { session } of removed) if (session?.transcript) pruned[session.id] = session.updated;
      writeAtomic(prunedFile(), `${JSON.stringify(pruned)}\n`);
      return removed;
    })
  );
}

/** Erases the copies that a transcript superseded long enough ago. */
export async function eraseSupersededCopies(): Promise<void> {
  const outdated = earlierCopies().filter(({ isSuperseded, time }) =>
    isSuperseded && Date.now() - time >= GRACE_DAYS * DAY
  );
  if (outdated.length > 0) await asWriter(() => outdated.forEach(({ path }) => removePath(path)));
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

/** Whatever may be starred counts as starred. */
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
    const id = basename(copy).replace(/(?:@\w+)?\.kept$/, "");
    // 1.0 marked no copy as starred, so without any rows nothing tells.
    const isUnmarked = text === undefined && !manifest?.followsAgent;
    return names.has(id) || isUnmarked ||
      (manifest ? [manifest] : AGENTS.map(({ name }) => ({ tool: name, id }))).some(isStarredElsewhere);
  };
}
