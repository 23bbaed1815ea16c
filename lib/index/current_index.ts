import type { Context } from "../core/context.ts";
import { noteStep } from "../core/debug.ts";
import { makeDir, statOf } from "../core/files.ts";
import { withLock } from "../core/lock.ts";
import { cacheDir, indexFile } from "../core/paths.ts";
import { Index, isCorruption, isOutOfReach, isSqliteError } from "./db/database.ts";
import { hasOurSchema, SCHEMA } from "./db/schema.ts";
import { removeUnusedIndexes } from "./other_indexes.ts";
import { warnOfUnreadableRows } from "./refresh/mirrored_marks.ts";
import { DEPTHS, type Need, type Survey, survey } from "./refresh/survey.ts";
import { isUsageDue } from "./usage/due.ts";

export type OnProgress = (done: number, total: number, activity?: string) => void;

/** Long enough for another command's first index of many gigabytes. */
const WAIT_SECONDS = 60;

/** The index for one request. It is checked against the disk once, and again only if a question needs more. */
export class CurrentIndex {
  #index?: Index;
  /** What has been checked, and the state of the index that it was checked for. */
  #checked?: Need & { generation?: string };
  /** Questions take turns, because they share one connection. */
  #turn: Promise<unknown> = Promise.resolve();

  constructor(private readonly context: Context, private readonly onProgress?: OnProgress) {}

  /**
   * Answers `question`, which must only read, because it is repeated if the index proves damaged.
   * Where the cache cannot be written, the work is done in memory.
   */
  ask<T>(need: Need, question: (index: Index) => T): Promise<T> {
    return this.#inTurn(() => this.#answer(need, question));
  }

  /** Brings the file itself up to date, from nothing if `rebuilds` is set. Throws if it cannot be written. */
  updateFile(need: Need, rebuilds: boolean): Promise<void> {
    return this.#inTurn(async () => {
      this.close();
      (await this.#beginReading(need, rebuilds)).exec("COMMIT");
    });
  }

  /** Has the next question check the disk again. */
  outdate(): void {
    this.#checked = undefined;
  }

  close(): void {
    this.#index?.close();
    this.#index = this.#checked = undefined;
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    return this.#turn = this.#turn.then(work, work);
  }

  async #answer<T>(need: Need, question: (index: Index) => T): Promise<T> {
    for (let isRebuilt = false;; isRebuilt = true) {
      const index = await this.#beginReading(need, isRebuilt).catch(() => this.#beginInMemory(need));
      try {
        const answer = question(index);
        index.exec("COMMIT");
        noteStep("asking the index");
        return answer;
      } catch (error) {
        const isDamaged = (isSqliteError(error) || error instanceof SyntaxError) && index.damage() !== undefined;
        // A sound index stays open. If it is in memory, the file knows less than it does.
        if (isDamaged) this.close();
        else index.rollBack();
        if (!isDamaged || isRebuilt) throw error;
      }
    }
  }

  /** Leaves a transaction open, so that the question sees what was checked, whatever other commands write meanwhile. */
  async #beginReading(need: Need, rebuilds: boolean): Promise<Index> {
    try {
      let found: Survey | undefined;
      if (!rebuilds && (this.#index || statOf(indexFile())?.size)) {
        const index = this.#index ??= await Index.open(indexFile());
        index.exec("BEGIN");
        if (hasOurSchema(index)) {
          const unchecked = this.#unchecked(index, need);
          if (!unchecked) return index;
          need = this.#withChecked(index, need);
          found = survey(index, unchecked, this.context.settings);
          if (found.isCurrent) return this.#noteChecked(index, need);
        }
        index.exec("COMMIT");
      }
      makeDir(cacheDir());
      return await withLock(indexFile(), async () => {
        if (!found) await this.#openForWriting(rebuilds);
        return await this.#refresh(this.#index!, need, found);
      }, WAIT_SECONDS);
    } catch (error) {
      const isDamaged = isCorruption(error) || error instanceof SyntaxError ||
        (isSqliteError(error) && !isOutOfReach(error) && this.#index?.damage() !== undefined);
      this.close();
      if (rebuilds || !isDamaged) throw error;
      return await this.#beginReading(need, true);
    }
  }

  /** Opens the file, emptied if `rebuilds` is set or another version wrote it. The caller holds the lock. */
  async #openForWriting(rebuilds: boolean): Promise<void> {
    this.close();
    if (!rebuilds && statOf(indexFile())?.size) this.#index = await Index.open(indexFile());
    if (this.#index && hasOurSchema(this.#index)) return;
    this.close();
    // A host's first index is often the sign that another name has gone out of use.
    removeUnusedIndexes();
    this.#index = await Index.create(indexFile());
  }

  async #refresh(index: Index, need: Need, found?: Survey): Promise<Index> {
    index.exec("PRAGMA cache_size = -12000; BEGIN IMMEDIATE");
    if (!hasOurSchema(index)) index.exec(SCHEMA);
    const { refresh } = await import("lib/index/refresh/refresh.ts");
    await refresh(index, {
      need,
      context: this.context,
      onProgress: this.onProgress,
    }, found);
    index.exec("COMMIT; BEGIN");
    noteStep("refreshing the index");
    return this.#noteChecked(index, need);
  }

  /** Starts from a copy of the file if that can be read, which is far quicker than reading every transcript. */
  async #beginInMemory(need: Need, isSeeded: boolean = true): Promise<Index> {
    const index = this.#index = await Index.open(":memory:");
    try {
      index.exec(SCHEMA);
      if (isSeeded && statOf(indexFile())?.size) copyTables(index);
      return await this.#refresh(index, need);
    } catch (error) {
      this.close();
      if (!isSeeded) throw error;
      return await this.#beginInMemory(need, false);
    }
  }

  #checkedFor(index: Index): Need | undefined {
    return this.#checked && this.#checked.generation === index.meta("generation") ? this.#checked : undefined;
  }

  /** The part of a need that has not been checked yet, if any. */
  #unchecked(index: Index, need: Need): Need | undefined {
    const checked = this.#checkedFor(index);
    if (!checked || DEPTHS[need.depth] > DEPTHS[checked.depth]) return need;
    if (need.withUsage && isUsageDue(index)) return need;
    const about = need.about?.filter((word) => checked.depth !== "everything" && !checked.about?.includes(word));
    return about?.length ? { depth: "none", about } : undefined;
  }

  #withChecked(index: Index, { depth, about = [], withUsage }: Need): Need {
    const { depth: before = "none", about: named = [] } = this.#checkedFor(index) ?? {};
    return { depth: DEPTHS[before] > DEPTHS[depth] ? before : depth, about: [...named, ...about], withUsage };
  }

  #noteChecked(index: Index, need: Need): Index {
    this.#checked = { ...need, generation: index.meta("generation") };
    warnOfUnreadableRows(index, this.context);
    return index;
  }
}

function copyTables(index: Index): void {
  index.exec("PRAGMA busy_timeout = 0");
  index.run("ATTACH ? AS disk", indexFile());
  index.exec("BEGIN");
  const tables = hasOurSchema(index, "disk")
    ? index.column<string>("SELECT name FROM main.sqlite_schema WHERE type = 'table'")
    : [];
  for (const table of tables) {
    index.exec(`INSERT INTO main.${table} SELECT ${index.storedColumns(table)} FROM disk.${table}`);
  }
  index.exec("COMMIT; DETACH disk");
}
