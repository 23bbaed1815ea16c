import { removePath } from "../core/files.ts";
import { withTilde } from "../core/paths.ts";
import { warn } from "../core/warnings.ts";
import { isDeleted } from "../marks/deletions.ts";
import {
  asWriter,
  commit,
  copyFile,
  inspect,
  isSealed,
  openCopy,
  setAside,
  withScratch,
} from "../marks/kept/folder.ts";
import { Damage, writePack } from "../marks/kept/pack.ts";
import { gather, pathAmong } from "./gather.ts";
import { byPath, compare, keepingOf, onlyGrows } from "./parts.ts";
import { type Keepable, type Present, presentFiles } from "./present.ts";

/** Brings a session's copy up to date, unless its files have more than `maxBytes`. */
export async function keepSession(
  session: Keepable,
  maxBytes: number = Infinity,
): Promise<"unchanged" | "kept" | "too large"> {
  const { id } = session;
  const present = await presentFiles(session);
  if (present.parts.length === 0 || isCurrent(id, present)) return "unchanged";
  if (present.bytes > maxBytes) return "too large";
  return withScratch(async (scratch) => {
    if (isDeleted(id) || isCurrent(id, present)) return "unchanged";
    using copy = openCopy(copyFile(id));
    const { manifest, parts, leavesOut } = await gather(session, present, copy);
    // Some file systems store only even seconds.
    const sealed = Math.floor(Date.now() / 2000) * 2 - 2;
    const spare = parts.every((part) => present.parts.includes(part));
    await writePack(`${scratch}/pack`, { ...manifest, signature: present.signature, spare, sealed }, parts);
    if (leavesOut) warn(`the earlier copy of ${session.hash} differs, and stays as ${withTilde(setAside(id))}`);
    commit(`${scratch}/pack`, id);
    return "kept";
  });
}

/** A copy that anything wrote to since it was sealed is not trusted while the original is still there. */
function isCurrent(id: string, { signature }: Present): boolean {
  using file = openCopy(copyFile(id));
  const pack = file && inspect(file);
  if (!pack || pack instanceof Damage) return false;
  return pack.manifest.signature === signature && isSealed(file, pack);
}

/** Removes the session's copy if the agent still has every byte of it. */
export function dropSpareCopy(session: Keepable): Promise<void> {
  return asWriter(async () => {
    using file = openCopy(copyFile(session.id));
    const pack = file && inspect(file);
    if (!pack || pack instanceof Damage) return;
    const present = await presentFiles(session);
    const parts = byPath(present.parts);
    const isUnchanged = pack.manifest.spare && isCurrent(session.id, present);
    for (const kept of isUnchanged ? [] : pack.parts) {
      const path = pathAmong(parts, kept.path, session);
      const now = parts.get(path);
      if (!now) return;
      if (!onlyGrows(keepingOf(session.tool), path)) continue;
      if (!["same", "longer"].includes(await compare(now.content(), kept.content()))) return;
    }
    removePath(copyFile(session.id));
  });
}
