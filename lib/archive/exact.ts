import type { Session } from "../core/session.ts";
import { copyFile, openCopy, soundPack } from "../marks/kept/folder.ts";
import type { Store } from "../store/store.ts";
import { gather, type Gathered } from "./gather.ts";
import { fileOf, keepingOf } from "./parts.ts";
import { filesToCopy } from "./present.ts";

/**
 * Passes the most complete version of a session's files to a function, unmasked. `paths` are the files on disk that
 * they come from. Unlike `gather`, this reads no kept copy that cannot add anything, so a damaged part shows only when
 * it is read.
 */
export async function withExactFiles<T>(
  store: Store,
  session: Session,
  use: (files: Gathered, paths: string[]) => Promise<T>,
): Promise<T> {
  const path = copyFile(session);
  using copy = openCopy(path);
  const pack = soundPack(copy);
  if (pack && !session.transcript) {
    const { manifest } = await gather(session, { parts: [], bytes: 0, signature: 0 }, undefined);
    return await use({ manifest, parts: pack.parts, isAhead: false }, [path]);
  }
  const present = await filesToCopy(store, session);
  const isSpare = pack?.manifest.spare && pack.manifest.signature === present.signature;
  const keeping = await keepingOf(session.tool);
  const paths = present.parts.flatMap((part) => part.ancestor ? [] : fileOf(keeping, part.path, session));
  return await use(await gather(session, present, isSpare ? undefined : copy), [
    ...new Set([session.transcript ?? [], paths, copy ? path : []].flat()),
  ]);
}
