import { startBackgroundJob } from "../core/detach.ts";
import { messageOf } from "../core/errors.ts";
import { removePath } from "../core/files.ts";
import { withTilde } from "../core/paths.ts";
import type { Session } from "../core/session.ts";
import { isDeleted } from "../marks/deletions.ts";
import {
  commit,
  copyFile,
  damageReport,
  inspect,
  isSealed,
  openCopy,
  saveEarlierCopy,
  setStarMark,
} from "../marks/kept/folder.ts";
import { Damage, writePack } from "../marks/kept/pack.ts";
import { asWriter, withScratch } from "../marks/kept/writers.ts";
import type { Store } from "../store/store.ts";
import { continuing, isStartOf } from "./continued.ts";
import { gather, pathAmong } from "./gather.ts";
import { byPath, compare, keepingOf, onlyGrows } from "./parts.ts";
import { filesToCopy, type Present, presentFiles, type Transcripts } from "./present.ts";

/** A larger session would make the user wait, so the background job takes it. */
const KEPT_AT_ONCE_BYTES = 16 * 1024 * 1024;
/** A smaller session is compressed whole in less time than it takes to load the library that can continue gzip. */
const CONTINUED_FROM_BYTES = 512 * 1024;

export async function keepSoon(store: Store, session: Session, transcripts?: Transcripts): Promise<void> {
  const outcome = await keepSession(store, session, KEPT_AT_ONCE_BYTES, transcripts);
  if (outcome === "too large") startBackgroundJob("keep", session);
}

/**
 * Updates an existing copy after the agent's files were edited. Otherwise, what the user cut out would come back once
 * those files expire.
 */
export async function followEdits(store: Store, session: Session): Promise<void> {
  if (!session.kept || !session.transcript || store.settings.get("keep") === "none") return;
  await keepSoon(store, session).catch((error) => store.warn(`cannot keep ${session.hash}: ${messageOf(error)}`));
}

/** Brings a session's copy up to date, unless its files have more than `maxBytes`. */
export async function keepSession(
  store: Store,
  session: Session,
  maxBytes: number = Infinity,
  transcripts?: Transcripts,
): Promise<"unchanged" | "kept" | "too large" | "ahead"> {
  if (session.starred) setStarMark(session, true);
  const present = await filesToCopy(store, session, transcripts);
  if (present.parts.length === 0 || isCurrent(session, present)) return "unchanged";
  if (present.bytes > maxBytes) return "too large";
  return withScratch(session.id, async (scratch) => {
    if (isDeleted(session) || isCurrent(session, present)) return "unchanged";
    const path = copyFile(session);
    using copy = openCopy(path);
    const { manifest, parts, leftOut, isAhead, damage, starts = new Map() } = await gather(session, present, copy);
    if (isAhead) return "ahead";
    if (damage) store.warn(damageReport(path, damage));
    // Some file systems store only even seconds.
    const sealed = Math.floor(Date.now() / 2000) * 2 - 2;
    const spare = parts.every((part) => present.parts.includes(part));
    await writePack(
      `${scratch}/pack`,
      { ...manifest, signature: present.signature, followsAgent: true, spare, sealed },
      parts,
      present.bytes > CONTINUED_FROM_BYTES ? continuing(starts) : undefined,
    );
    const earlier = leftOut && saveEarlierCopy(path, leftOut === "superseded");
    if (leftOut === "set aside") {
      store.warn(`the earlier copy of ${session.hash} differs, and stays as ${withTilde(earlier!)}`);
    }
    commit(`${scratch}/pack`, path);
    return "kept";
  });
}

/** If anything has written to the copy since it was packed, it is packed again while the original is still there. */
function isCurrent(session: Session, { signature }: Present): boolean {
  using file = openCopy(copyFile(session));
  const pack = file && inspect(file);
  if (!pack || pack instanceof Damage) return false;
  return pack.manifest.signature === signature && isSealed(file, pack);
}

/** Removes the session's copy if the agent still has every byte of it. */
export function dropSpareCopy(store: Store, session: Session, transcripts?: Transcripts): Promise<void> {
  return asWriter(session.id, async () => {
    using file = openCopy(copyFile(session));
    const pack = file && inspect(file);
    if (!pack || pack instanceof Damage) return;
    const present = await presentFiles(store, session, transcripts);
    const keeping = await keepingOf(session.tool);
    const parts = byPath(present.parts);
    const isUnchanged = pack.manifest.spare && isCurrent(session, present);
    for (const kept of isUnchanged ? [] : pack.parts) {
      const path = pathAmong(keeping, parts, kept.path, session);
      const now = parts.get(path);
      if (!now) return;
      if (!onlyGrows(keeping, path) || await isStartOf(kept, now)) continue;
      if (!["same", "longer"].includes(await compare(now.content(), kept.content()))) return;
    }
    removePath(copyFile(session));
  });
}
