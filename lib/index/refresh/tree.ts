import type { Entry } from "../../agents/source.ts";
import { isDebugging, reportOf } from "../../core/debug.ts";
import { causeOf, isMissing } from "../../core/errors.ts";
import { statOf } from "../../core/files.ts";
import { sessionKey } from "../../core/session.ts";
import { settledStamp, stampOf, UNSETTLED } from "../../core/stamps.ts";
import { type Index, isSqliteError } from "../db/database.ts";
import type { Changes } from "./changes.ts";
import { forgetFile, readFile, type Tracked } from "./read_file.ts";
import type { RefreshOptions } from "./refresh.ts";
import { type Followed, identityOf, sourceNamed } from "./roots.ts";
import { readOnTwoThreads, type Recording } from "./second_thread.ts";
import { skimmedAmong } from "./skimmed.ts";
import { type Depth, DEPTHS, wantsDetails } from "./survey.ts";

/**
 * A file's growth shows in its size. So only a small file that has only just changed is checked again by the next
 * command.
 */
const SECOND_LOOK_BYTES = 64 * 1024;
const WORTH_A_THREAD_BYTES = 64 * 1024 * 1024;

/** The folders and files that the index follows, during one refresh. */
export class Tree {
  /** Files that must be read. */
  readonly due = new Map<number, Tracked>();
  #lastId: number;

  constructor(
    private readonly index: Index,
    private readonly changes: Changes,
    private readonly options: RefreshOptions,
  ) {
    this.#lastId = index.value<number>("SELECT max(id) FROM entries") ?? 0;
  }

  /** Makes these the entries below `parent`, or the roots. Parked ones are left as they are. */
  async setChildren(parent: number | null, children: Followed[]): Promise<void> {
    const wanted = new Map(children.map((child) => [identityOf(child), child]));
    const present = this.index.json<[number, string][]>(
      `SELECT json_group_array(json_array(id, source || ' ' || home || ' ' || entry)) FROM entries
       WHERE parent IS ? AND NOT parked`,
      parent,
    );
    for (const [id, identity] of present) if (!wanted.delete(identity)) this.#remove(id);
    for (const child of wanted.values()) await this.#add(parent, child);
  }

  /** Lists a folder again, or puts a file in line for reading. One in a parked home waits until that is used again. */
  async revisit(id: number): Promise<void> {
    const row = this.index.get<{ source: string; home: string; entry: string; parked: number }>(
      "SELECT * FROM entries WHERE id = ?",
      id,
    );
    const source = sourceNamed(row?.source);
    if (row?.parked) this.index.run("UPDATE watched SET stamp = ? WHERE entry = ?", UNSETTLED, id);
    else if (row && source) await this.#visit({ id, source, home: row.home, entry: JSON.parse(row.entry) });
  }

  /** Reads files that are due. Many new ones are shared with another thread, and only skimmed if `maySkim` is set. */
  async readAll(files: Tracked[], maySkim: boolean = false): Promise<void> {
    const { context: { warn }, onProgress } = this.options;
    for (const id of skimmedAmong(this.index, files.map(({ id }) => id))) forgetFile(this.index, this.changes, id);
    const looks = files.map((tracked) => {
      const info = this.#look(tracked);
      return { tracked, info, stamp: (info?.size ?? 0) <= SECOND_LOOK_BYTES ? settledStamp(info) : stampOf(info) };
    });
    let done = 0;
    // Progress is also reported within a file, since one can take seconds.
    const onEvent = (): void => onProgress?.(done, files.length);
    const store = async ({ tracked, info, stamp }: typeof looks[number], recording?: Recording): Promise<void> => {
      try {
        const depth = await readFile(this.index, this.changes, { tracked, info, recording, warn, onEvent });
        this.#watch(tracked, stamp, depth);
      } catch (error) {
        this.#noteFailure(tracked, error);
      }
      this.due.delete(tracked.id);
      done++;
    };

    const known = new Set(files.length > 1 ? this.index.column<number>("SELECT id FROM files") : []);
    const shared = looks.filter(({ tracked: { id, home }, info }) => home && info?.isFile && !known.has(id));
    if (shared.length > 1 && shared.reduce((sum, { info }) => sum + info!.size, 0) > WORTH_A_THREAD_BYTES) {
      await readOnTwoThreads(shared, maySkim, (nth, recording) => store(shared[nth], recording), onEvent);
    }
    for (const look of looks) if (this.due.has(look.tracked.id)) await store(look);
  }

  /** Leaves a kept copy unread, because its session has a transcript. */
  skip(tracked: Tracked): void {
    this.due.delete(tracked.id);
    forgetFile(this.index, this.changes, tracked.id);
    this.#watch(tracked, UNSETTLED);
  }

  /**
   * Notes how an entry looked when it was read. One with a version is not watched: its folder tells when it changes.
   */
  #watch({ id, entry }: Tracked, stamp: number, depth: Depth = "ids", problem: string | null = null): void {
    this.index.run("UPDATE entries SET problem = ?1 WHERE id = ?2 AND problem IS NOT ?1", problem, id);
    if (entry.version !== undefined && problem === null) this.index.run("DELETE FROM watched WHERE entry = ?", id);
    else this.#watchPath({ id, entry }, entry.path, stamp, depth);
  }

  #watchPath({ id, entry }: Pick<Tracked, "id" | "entry">, path: string, stamp: number, depth: Depth = "ids"): void {
    this.index.run(
      "INSERT OR REPLACE INTO watched VALUES (?, ?, ?, ?)",
      id,
      path,
      DEPTHS[entry.detail ? "everything" : depth],
      stamp,
    );
  }

  /** The entry is tried again by every command, until it can be read. */
  #noteFailure(tracked: Tracked, error: unknown): void {
    if (isSqliteError(error)) throw error;
    const problem = isMissing(error) ? null : `cannot read ${tracked.entry.path}: ${causeOf(error)}`;
    if (problem) this.options.context.warn(isDebugging() ? `${problem}\n${reportOf(error)}` : problem);
    this.#watch(tracked, UNSETTLED, "ids", problem);
  }

  /** Stamps are taken before reading, so that a change made meanwhile shows next time. */
  #look(tracked: Tracked): Deno.FileInfo | undefined {
    const { companions = [], version, path } = tracked.entry;
    for (const companion of companions) this.#watchPath(tracked, companion, settledStamp(statOf(companion)));
    return version === undefined ? statOf(path) : undefined;
  }

  async #visit(tracked: Tracked): Promise<void> {
    const { id, source, home, entry } = tracked;
    if (entry.kind === "file") return void this.due.set(id, tracked);
    const stamp = settledStamp(this.#look(tracked));
    let children: Entry[] = [];
    try {
      children = await (await source.load()).list(entry, home, this.options.context.warn);
      this.#watch(tracked, stamp);
    } catch (error) {
      this.#noteFailure(tracked, error);
    }
    const inherited = entry.detail ? { detail: true } : {};
    await this.setChildren(id, children.map((child) => ({ source, home, entry: { ...child, ...inherited } })));
  }

  async #add(parent: number | null, child: Followed): Promise<void> {
    const { source, home, entry } = child;
    const tracked = { id: ++this.#lastId, ...child };
    const keptFor = entry.keptFor ? sessionKey({ tool: entry.keptFor.tool, id: entry.session ?? "" }) : null;
    const row = [tracked.id, parent, source.name, home, JSON.stringify(entry), keptFor];
    this.index.run("INSERT INTO entries (id, parent, source, home, entry, kept_for) VALUES (?, ?, ?, ?, ?, ?)", ...row);
    if (keptFor) this.changes.sessions.add(keptFor);
    // Details wait for the first command that needs them.
    const canWait = entry.detail && entry.version === undefined && !wantsDetails(this.options.need);
    if (canWait) this.#watchPath(tracked, entry.path, UNSETTLED);
    else await this.#visit(tracked);
  }

  #remove(id: number): void {
    for (const child of this.index.column<number>("SELECT id FROM entries WHERE parent = ?", id)) this.#remove(child);
    this.due.delete(id);
    forgetFile(this.index, this.changes, id);
    const keptFor = this.index.value<string>("DELETE FROM entries WHERE id = ? RETURNING kept_for", id);
    if (keptFor) this.changes.sessions.add(keptFor);
    this.index.run("DELETE FROM watched WHERE entry = ?", id);
  }
}
