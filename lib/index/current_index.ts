import { makeDir, namesIn, removePath, statOf } from "../core/files.ts";
import { withLock } from "../core/lock.ts";
import { cacheDir, indexFile } from "../core/paths.ts";
import { Index, isDamage } from "./db/database.ts";
import { hasOurSchema, SCHEMA } from "./db/schema.ts";
import { storedMarksState, warnOfUnreadableRows } from "./marks_state.ts";
import type { RefreshOptions } from "./refresh/refresh.ts";
import { type Survey, survey } from "./survey.ts";

/** Long enough for another command's first index of many gigabytes. */
const WAIT_SECONDS = 60;

/**
 * Answers `ask` from a current index. `ask` must only read, because it is repeated if the index proves damaged.
 * Where the cache cannot be written, the work is done in memory.
 */
export async function withIndex<T>(options: RefreshOptions, ask: (index: Index) => T): Promise<T> {
  for (const rebuild of [false, true]) {
    let index: Index;
    try {
      index = await openCurrent(options, rebuild);
    } catch (error) {
      if (isDamage(error)) continue;
      break;
    }
    try {
      return answer(index, ask);
    } catch (error) {
      if (!isDamage(error)) throw error;
    }
  }
  return answer(await openInMemory(options), ask);
}

/** Brings the file on disk up to date or throws, for callers that need the file itself to change. */
export async function updateIndexFile(options: RefreshOptions, rebuild: boolean): Promise<void> {
  try {
    (await openCurrent(options, rebuild)).close();
  } catch (error) {
    if (rebuild || !isDamage(error)) throw error;
    await updateIndexFile(options, true);
  }
}

/** These hold the same text. Other hosts' indexes cannot be edited safely from here. */
export function removeOtherCaches(): void {
  for (const name of namesIn(cacheDir())) {
    const path = `${cacheDir()}/${name}`;
    const isOther = /^index-.*\.db(-journal)?$/.test(name) && !path.startsWith(indexFile());
    if (isOther || /\.db-part\d+$/.test(name)) removePath(path);
  }
}

function answer<T>(index: Index, ask: (index: Index) => T): T {
  try {
    // One snapshot for all queries, whatever other commands commit meanwhile.
    index.exec("BEGIN");
    warnOfUnreadableRows(storedMarksState(index));
    return ask(index);
  } finally {
    index.close();
  }
}

/** Loaded on demand, since the index is current more often than not. */
async function refresh(index: Index, options: RefreshOptions, found?: Survey): Promise<void> {
  await (await import("./refresh/refresh.ts")).refresh(index, options, found);
}

async function openCurrent(options: RefreshOptions, rebuild: boolean): Promise<Index> {
  const path = indexFile();
  let index: Index | undefined;
  let found: Survey | undefined;
  try {
    if (!rebuild && statOf(path)?.size) {
      index = await Index.open(path);
      index.exec("BEGIN");
      if (hasOurSchema(index)) found = survey(index, options);
      index.exec("COMMIT");
      if (found?.isCurrent) return index;
    }
    makeDir(cacheDir());
    return await withLock(path, async () => {
      if (!found) {
        index?.close();
        index = undefined;
        index = await openForWriting(path, rebuild);
      }
      index!.exec("PRAGMA cache_size = -12000; BEGIN IMMEDIATE");
      if (!hasOurSchema(index!)) index!.exec(SCHEMA);
      await refresh(index!, options, found);
      index!.exec("COMMIT");
      return index!;
    }, WAIT_SECONDS);
  } catch (error) {
    index?.close();
    throw error;
  }
}

/** Opens the file, emptied if `rebuild` is set or another version wrote it. The caller holds the lock. */
async function openForWriting(path: string, rebuild: boolean): Promise<Index> {
  if (!rebuild && statOf(path)?.size) {
    const index = await Index.open(path);
    if (hasOurSchema(index)) return index;
    index.close();
  }
  return await Index.create(path);
}

/** Starts from a copy of the file if that can be read, which is far quicker than reading every transcript. */
async function openInMemory(options: RefreshOptions, seeded: boolean = true): Promise<Index> {
  const index = await Index.open(":memory:");
  try {
    index.exec(SCHEMA);
    if (seeded) copyTables(index);
    index.exec("BEGIN");
    await refresh(index, options);
    index.exec("COMMIT");
    return index;
  } catch (error) {
    index.close();
    if (!seeded) throw error;
    return openInMemory(options, false);
  }
}

function copyTables(index: Index): void {
  if (!statOf(indexFile())?.size) return;
  index.exec("PRAGMA busy_timeout = 0");
  index.run("ATTACH ? AS disk", indexFile());
  index.exec("BEGIN");
  const tables = index.json<string[]>("SELECT json_group_array(name) FROM main.sqlite_schema WHERE type = 'table'");
  if (hasOurSchema(index, "disk")) {
    for (const table of tables) {
      index.exec(`INSERT INTO main.${table} SELECT ${index.storedColumns(table)} FROM disk.${table}`);
    }
  }
  index.exec("COMMIT; DETACH disk");
}
