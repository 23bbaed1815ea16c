import { AGENTS } from "../../agents/registry.ts";
import type { Source } from "../../agents/source.ts";
import type { Index } from "../db/database.ts";
import { storedMarksState } from "../marks_state.ts";
import { type Survey, survey } from "../survey.ts";
import type { Changes } from "./changes.ts";
import { rebuildSessions } from "./describe.ts";
import { settleCopies } from "./duplicates.ts";
import { mirrorMarks } from "./mirror_marks.ts";
import { chooseRoots, rootsStand, watchMarks } from "./roots.ts";
import type { Need } from "./survey.ts";
import { Tree } from "./tree.ts";

export interface RefreshOptions extends Need {
  /** Sources beside the agents: logs and the archive. */
  sources: Source[];
  onProgress?(done: number, total: number): void;
}

/** Brings the index up to date. The caller has begun a transaction. */
export async function refresh(index: Index, options: RefreshOptions, earlier?: Survey): Promise<void> {
  const { stale } = earlier && earlier.generation === index.meta("generation") ? earlier : survey(index, options);
  const homesBefore = JSON.stringify(storedMarksState(index).homes);
  const { changes, state, reread } = mirrorMarks(index);
  const needsDetail = options.depth === "everything" || Boolean(options.about?.length);
  const tree = new Tree(index, changes, [...AGENTS, ...options.sources], needsDetail);
  if (JSON.stringify(state.homes) === homesBefore && rootsStand(index, stale)) watchMarks(index, state);
  else await tree.setRoots(chooseRoots(index, options.sources, state));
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
