import { existingHomes } from "../agents/homes.ts";
import { AGENTS } from "../agents/registry.ts";
import type { Source } from "../agents/source.ts";
import type { Changes } from "./changes.ts";
import { settleCopies } from "./copies.ts";
import type { Index } from "./database.ts";
import { type Need, staleEntries } from "./freshness.ts";
import { areMarksCurrent, type MarksState, mirrorMarks, storedMarksState } from "./marks_mirror.ts";
import { rebuildSessions } from "./session_info.ts";
import { type Root, Tree } from "./tree.ts";

export interface RefreshOptions extends Need {
  /** Sources beside the agents: logs and the archive. */
  sources: Source[];
  onProgress?(done: number, total: number): void;
}

/** What a look at the disk found, as of one state of the index. */
export interface Survey {
  generation: string | undefined;
  stale: number[];
  isCurrent: boolean;
}

function rootsOf(sources: Source[], marks: MarksState): Root[] {
  const ofAgents = AGENTS.flatMap((source) =>
    existingHomes(source, marks.homes[source.name]).flatMap((home) => {
      const [first, ...others] = source.roots(home);
      const companions = [...first.companions ?? [], ...source.activityFiles?.(home) ?? []];
      return [{ ...first, companions }, ...others].map((entry) => ({ source, home, entry }));
    })
  );
  return [...ofAgents, ...sources.flatMap((source) => source.roots("").map((entry) => ({ source, home: "", entry })))];
}

function signatureOf(roots: Root[]): string {
  return roots.map(({ entry }) => entry.path).join("\n");
}

/** Compares the index with the disk, and writes nothing. */
export function survey(index: Index, options: RefreshOptions): Survey {
  const marks = storedMarksState(index);
  const stale = staleEntries(index, options);
  const isCurrent = stale.length === 0 && areMarksCurrent(marks) &&
    index.meta("roots") === signatureOf(rootsOf(options.sources, marks));
  return { generation: index.meta("generation"), stale, isCurrent };
}

/** Brings the index up to date. The caller has begun a transaction. */
export async function refresh(index: Index, options: RefreshOptions, earlier?: Survey): Promise<void> {
  const { stale } = earlier && earlier.generation === index.meta("generation") ? earlier : survey(index, options);
  const { changes, state, reread } = mirrorMarks(index);
  const tree = new Tree(index, changes, [...AGENTS, ...options.sources]);
  const roots = rootsOf(options.sources, state);
  if (index.meta("roots") !== signatureOf(roots)) {
    await tree.setRoots(roots);
    index.setMeta("roots", signatureOf(roots));
  }
  for (const id of [...stale, ...reread]) await tree.revisit(id);

  await tree.readAll([...tree.due.values()].filter(({ entry }) => !entry.keptFor), options.onProgress);
  await readKeptCopies(index, changes, tree, options);
  settleCopies(index, changes);
  rebuildSessions(index, changes);
  index.setMeta("generation", `${Deno.pid} ${Date.now()} ${Math.random()}`);
}

/** A kept copy stands in for its session exactly while that has no transcript. */
async function readKeptCopies(index: Index, changes: Changes, tree: Tree, options: RefreshOptions): Promise<void> {
  for (const { entry } of tree.due.values()) changes.sessions.add(entry.session ?? "");
  const copies = index.all<{ id: number; wanted: number; read: number }>(
    `SELECT id, id IN (SELECT id FROM files) read,
       NOT EXISTS (SELECT 1 FROM files WHERE session = kept_for AND role = 'main' AND NOT kept) wanted
     FROM entries WHERE kept_for IN (SELECT value FROM json_each(?))`,
    JSON.stringify([...changes.sessions]),
  );
  for (const { id, wanted, read } of copies) {
    if (wanted !== read) await tree.revisit(id);
    const tracked = tree.due.get(id);
    if (tracked && !wanted) tree.rest(tracked);
  }
  await tree.readAll([...tree.due.values()], options.onProgress);
}
