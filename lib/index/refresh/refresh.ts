import type { Context } from "../../core/context.ts";
import type { OnProgress } from "../current_index.ts";
import type { Index } from "../db/database.ts";
import { LIST } from "../db/schema.ts";
import { sumDueUsage } from "../usage/update.ts";
import type { Changes } from "./changes.ts";
import { copyMarks } from "./copy_marks.ts";
import { describeSessions } from "./describe.ts";
import { settleDuplicates } from "./duplicates.ts";
import { mirroredMarks } from "./mirrored_marks.ts";
import { parkedFilesInTheWay, parkHomes } from "./parked_homes.ts";
import { forgetFile } from "./read_file.ts";
import { identityOf, rootsInScope } from "./roots.ts";
import { skimmedRelatives } from "./skimmed.ts";
import { type Need, staleEntries, type Survey, wantsDetails } from "./survey.ts";
import { Tree } from "./tree.ts";

export interface RefreshOptions {
  need: Need;
  context: Context;
  onProgress?: OnProgress;
}

/** Brings the index up to date. The caller has begun a transaction. docs/architecture.md follows these steps. */
export async function refresh(index: Index, options: RefreshOptions, earlier?: Survey): Promise<void> {
  const { need, context: { settings } } = options;
  const { changes, reread } = copyMarks(index);
  const roots = rootsInScope(settings, mirroredMarks(index).homes);
  const isAnyHomeBack = parkHomes(index, roots, settings);
  const isSurveyed = earlier && earlier.generation === index.meta("generation") && !isAnyHomeBack;
  const stale = isSurveyed
    ? earlier.stale
    : staleEntries(index, need.depth === "none" ? { ...need, depth: "sessions" } : need);

  const tree = new Tree(index, changes, options);
  await tree.setChildren(null, roots);
  for (const id of [...stale, ...reread]) await tree.revisit(id);
  await tree.readAll([...tree.due.values()].filter(({ entry }) => !entry.keptFor), !wantsDetails(need));
  for (const id of parkedFilesInTheWay(index)) {
    forgetFile(index, changes, id);
    await tree.revisit(id);
  }
  await readKeptCopies(index, changes, tree);
  await readSkimmedRelatives(index, changes, tree);
  settleDuplicates(index, changes);
  await describeSessions(index, changes, roots);
  sumDueUsage(index, need.withUsage === true);
  index.setMeta("roots", String(roots.map(identityOf)));
  index.setMeta("generation", `${Deno.pid} ${Date.now()} ${Math.random()}`);
}

/** A kept copy stands in for its session exactly while that has no transcript. */
async function readKeptCopies(index: Index, changes: Changes, tree: Tree): Promise<void> {
  const copies = index.all<{ id: number; wanted: number; read: number }>(
    `SELECT id, id IN (SELECT id FROM files) read,
       NOT EXISTS (SELECT 1 FROM files WHERE session = kept_for AND role = 'main' AND NOT kept) wanted
     FROM entries WHERE kept_for IN ${LIST} OR id IN ${LIST}`,
    JSON.stringify([...changes.sessions]),
    JSON.stringify([...tree.due.keys()]),
  );
  for (const { id, wanted, read } of copies) {
    if (wanted !== read) await tree.revisit(id);
    const tracked = tree.due.get(id);
    if (tracked && !wanted) tree.skip(tracked);
  }
  await tree.readAll([...tree.due.values()]);
}

/** Each file that is read may have relatives of its own. */
async function readSkimmedRelatives(index: Index, changes: Changes, tree: Tree): Promise<void> {
  for (const id of skimmedRelatives(index, changes.contested.prompts)) await tree.revisit(id);
  if (tree.due.size === 0) return;
  await tree.readAll([...tree.due.values()]);
  await readSkimmedRelatives(index, changes, tree);
}
