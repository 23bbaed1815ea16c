import { loadKeeping } from "../agents/registry.ts";
import { fileChunks } from "../agents/shared/lines.ts";
import { messageOf, UserError } from "../core/errors.ts";
import { removePath, statOf } from "../core/files.ts";
import { withTilde } from "../core/paths.ts";
import { GRACE_DAYS, type Session, sessionKey, type SessionName } from "../core/session.ts";
import { copyFile, damageReport, earlierCopies } from "../marks/kept/folder.ts";
import { Damage, type Pack, type PackedPart, type Part, readPack } from "../marks/kept/pack.ts";
import { writeSightings } from "../marks/sightings.ts";
import { OpenSessions } from "../store/open_sessions.ts";
import type { Store } from "../store/store.ts";
import { isImportedSince, outlivesAgents, pathAmong } from "./gather.ts";
import { followEdits, keepSession } from "./keep.ts";
import { belongsTo, byPath, compare, fileOf, keepingOf, onlyGrows, placeOf } from "./parts.ts";
import { type Present, presentFiles } from "./present.ts";
import { putInPlace, type Restored } from "./put_in_place.ts";

/** Restores the files that the agent lacks from the kept copy. If any of them is damaged, none is restored. */
export function restoreSession(store: Store, session: Session): Promise<Restored> {
  return restore(store, session, () => keepAgain(store, session));
}

/**
 * `afterChange` is called once an imported conversation is in the agent's files, so that the caller can keep those
 * again.
 */
async function restore(store: Store, session: Session, afterChange: () => unknown): Promise<Restored> {
  const keeping = await keepingOf(session.tool);
  const copy = copyFile(session);
  try {
    using file = Deno.openSync(copy);
    const { manifest, parts } = await ownParts(file, session);
    const present = manifest.overrules !== undefined && session.transcript && await presentFiles(store, session);
    if (present && present.signature === manifest.overrules) {
      if (store.part(OpenSessions).has(session)) return { written: 0 };
      const restored = await overrule(session, parts, present);
      await afterChange();
      return restored;
    }
    await restoreAncestors(store, parts);
    const isLacking = async (part: PackedPart, path: string): Promise<boolean> => {
      const target = fileOf(keeping, path, session);
      const size = statOf(target)?.size;
      if (size === undefined) return outlivesAgents(part, manifest, session);
      if (size >= part.size || !onlyGrows(keeping, path) || keeping.unpack?.(session.home, path)) return false;
      if (
        isImportedSince(file, manifest, target) && await compare(fileChunks(target, 0), part.content()) === "shorter"
      ) {
        return !store.part(OpenSessions).has(session);
      }
      store.warn(
        `${withTilde(target)} lacks some of its kept copy, and stands; xg ${session.hash} --restore brings that back`,
      );
      return false;
    };
    const removed = parts.some(({ ancestor }) => ancestor) ? await store.sessions({ removed: true }) : [];
    const restored = keeping.dump && session.transcript ? { written: 0 } : await putInPlace(session, parts, isLacking);
    // A fork cannot resume without its ancestors' files, but one that the user deleted must stay out of sight.
    for (const other of removed) {
      if (parts.some(({ ancestor, path }) => ancestor && path.includes(other.id))) await store.markDeleted(other);
    }
    // From now on the agent's files decide what the copy holds.
    if (restored.written > 0 && manifest.signature === undefined) await afterChange();
    else await followEdits(store, session);
    return restored;
  } catch (error) {
    const cause = error instanceof Damage ? damageReport(copy, error) : messageOf(error);
    if (!session.transcript) throw new UserError(`cannot restore ${session.hash}: ${cause}`);
    store.warn(`nothing was restored: ${cause}`);
    return { written: 0 };
  }
}

/**
 * Adds to closed sessions the messages that came from another machine. An open one gets them from `xg`, or when it
 * ends.
 */
export async function completeSessions(store: Store, names: SessionName[]): Promise<void> {
  // The index is refreshed once for all of them, before and after.
  const lookUp = async (some: SessionName[]): Promise<Session[]> =>
    some.length > 1
      ? await store.sessions({ keys: some.map(sessionKey), withUnlisted: true }, "everything")
      : (await Promise.all(some.map((name) => store.session(name)))).flatMap((session) => session ?? []);
  const changed: Session[] = [];
  for (const session of await lookUp(names)) {
    if (!session.transcript || !session.kept || store.part(OpenSessions).has(session)) continue;
    await restore(store, session, () => changed.push(session));
  }
  if (changed.length > 0) store.outdate();
  for (const session of await lookUp(changed)) {
    await keepSession(store, session).catch((error) => store.warn(`cannot keep ${session.hash}: ${messageOf(error)}`));
  }
}

/** Replaces the agent's files with those of a copy that was made for that purpose. */
async function overrule(session: Session, parts: PackedPart[], present: Present): Promise<Restored> {
  const { tool, dir, hash } = session;
  const keeping = await keepingOf(tool);
  if (keeping.dump && !statOf(dir ?? "")) throw new UserError(`the directory of ${hash} is gone`);
  const unused = byPath(present.parts);
  const lacking = [];
  for (const part of parts) {
    const path = pathAmong(keeping, unused, part.path, session);
    const now = unused.get(path);
    unused.delete(path);
    if (now && (part.ancestor || await compare(now.content(), part.content()) === "same")) continue;
    lacking.push(part);
  }
  if (lacking.length > 0) await unload(session);
  const restored = await putInPlace(session, lacking, () => true);
  // These went to the session that was split off.
  for (const { path, ancestor } of unused.values()) if (!ancestor) removePath(fileOf(keeping, path, session));
  return restored;
}

/**
 * A fork's copy may hold an older state of its ancestor. Restoring that must not look as if the user had edited the
 * ancestor.
 */
async function restoreAncestors(store: Store, parts: PackedPart[]): Promise<void> {
  const paths = parts.flatMap(({ ancestor, path }) => ancestor ? [path] : []).join();
  for (const other of paths ? await store.sessions() : []) {
    if (!other.kept || other.transcript || !paths.includes(other.id)) continue;
    using file = Deno.openSync(copyFile(other));
    const keeping = await keepingOf(other.tool);
    await putInPlace(other, (await ownParts(file, other)).parts, (_, path) => !statOf(fileOf(keeping, path, other)));
  }
}

/** Puts the latest earlier copy in place of the agent's files. What those hold now becomes an earlier copy in turn. */
export async function restoreEarlierCopy(store: Store, session: Session): Promise<Restored> {
  if (store.part(OpenSessions).has(session)) {
    throw new UserError(`${session.hash} is open; end it before you restore an earlier copy`);
  }
  if (session.kept) await keepSession(store, session);
  const earlier = earlierCopies().findLast(({ of }) => of === copyFile(session));
  if (!earlier && !session.transcript && session.kept) return await restoreSession(store, session);
  if (!earlier) {
    throw new UserError(
      `${session.hash} has no earlier copy; one is erased ${GRACE_DAYS} days after it was superseded`,
    );
  }
  if (!session.kept) await keepSession(store, session);
  using file = Deno.openSync(earlier.path);
  const { parts } = await ownParts(file, session);
  const keeping = await keepingOf(session.tool);
  if (session.transcript) await unload(session);
  const restored = await putInPlace(session, parts, (part, path) => {
    return !part.ancestor && !keeping.unpack?.(session.home, path) ||
      !statOf(fileOf(keeping, path, session));
  });
  await keepAgain(store, session);
  return restored;
}

/** Copies the session's files to where the agent looks for them in `session.dir`, if that is another place. */
export async function relocateSession(store: Store, session: Session): Promise<void> {
  const keeping = await loadKeeping(session.tool);
  if (!keeping) return;
  const { parts } = await presentFiles(store, session);
  // A database puts the session in the directory from which it is loaded.
  const misplaced = parts.filter(({ path }) => keeping.dump || placeOf(keeping, path, session) !== path);
  const isLacking = async (part: Part, path: string): Promise<boolean> =>
    !statOf(fileOf(keeping, path, session)) ||
    await compare(fileChunks(fileOf(keeping, path, session), 0), part.content()) === "shorter";
  // One by one, because files from several earlier directories can have one place.
  for (const part of misplaced) await putInPlace(session, [part], isLacking);
}

/**
 * Removes the session from the agent's database, so that it can be loaded anew. If loading then fails, the session must
 * not be taken for one that the user deleted.
 */
async function unload(session: Session): Promise<void> {
  const keeping = await keepingOf(session.tool);
  if (!keeping.unload) return;
  await writeSightings(new Map([[sessionKey(session), undefined]]));
  await keeping.unload(session);
}

async function ownParts(file: Deno.FsFile, { tool, id }: Session): Promise<Pack> {
  const keeping = await keepingOf(tool);
  const pack = readPack(file);
  return { ...pack, parts: pack.parts.filter(({ path }) => belongsTo(keeping, path, id)) };
}

async function keepAgain(store: Store, name: SessionName): Promise<void> {
  store.outdate();
  const session = await store.session(name);
  if (session) await keepSession(store, session);
}
