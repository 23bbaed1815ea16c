// A hook that has a time limit must know beforehand whether a question would have much to read first.
import type { Entry, Source } from "../agents/source.ts";
import { statOf } from "../core/files.ts";
import { withLock } from "../core/lock.ts";
import { indexFile } from "../core/paths.ts";
import type { Settings } from "../core/settings.ts";
import { Index } from "./db/database.ts";
import { hasOurSchema, LIST } from "./db/schema.ts";
import { mirroredMarks } from "./refresh/mirrored_marks.ts";
import { type Followed, identityOf, rootsInScope, sourceNamed } from "./refresh/roots.ts";
import { staleEntries } from "./refresh/survey.ts";

/** About what a slow machine reads in half a second. */
const QUICK_BYTES = 16 * 1024 * 1024;
/** What it costs to look at a file at all, as bytes. */
const BYTES_PER_ENTRY = 64 * 1024;
/** Long enough for another command's ordinary refresh. */
const WAIT_SECONDS = 0.25;

/** False if another process is writing the index, or if bringing it up to date would take more than a moment. */
export async function hasSmallBacklog(settings: Settings): Promise<boolean> {
  let index: Index | undefined;
  try {
    return await withLock(indexFile(), async () => {
      index = statOf(indexFile())?.size ? await Index.open(indexFile()) : undefined;
      return await isSmall(settings, index && hasOurSchema(index) ? index : undefined);
    }, WAIT_SECONDS);
  } catch {
    return false;
  } finally {
    index?.close();
  }
}

async function isSmall(settings: Settings, index: Index | undefined): Promise<boolean> {
  const followed = index?.meta("roots") ?? "";
  const roots = rootsInScope(settings, index ? mirroredMarks(index).homes : {});
  const waiting: Waiting[] = [
    ...roots.filter((root) => !followed.includes(identityOf(root))),
    ...index ? changedEntries(index) : [],
  ];
  let bytes = 0;
  for (const { source, home, entry, offset = 0, children = [] } of waiting) {
    bytes += BYTES_PER_ENTRY + (entry.kind === "file" ? Math.abs((statOf(entry.path)?.size ?? 0) - offset) : 0);
    if (bytes > QUICK_BYTES) return false;
    const known = new Set(children);
    for (const child of entry.kind === "folder" ? await (await source.load()).list(entry, home, () => {}) : []) {
      if (!known.has(child.path) && !child.detail && !child.keptFor) waiting.push({ source, home, entry: child });
    }
  }
  return true;
}

/** An entry that is new or has changed, with how far it was read and the paths that it was known to hold. */
interface Waiting extends Followed {
  offset?: number;
  children?: string[];
}

function changedEntries(index: Index): Waiting[] {
  const rows = index.json<{ name: string; home: string; entry: Entry; offset: number; children: string[] }[]>(
    `SELECT json_group_array(json_object('name', source, 'home', home, 'entry', json(entry),
       'offset', coalesce((SELECT progress ->> 'offset' FROM files WHERE id = e.id AND id NOT IN skimmed), 0),
       'children', json((SELECT json_group_array(entry ->> 'path') FROM entries WHERE parent = e.id))))
     FROM entries e WHERE id IN ${LIST}`,
    JSON.stringify(staleEntries(index, { depth: "ids" })),
  );
  return rows.flatMap(({ name, ...row }) => {
    const source: Source | undefined = sourceNamed(name);
    return source ? { ...row, source } : [];
  });
}
