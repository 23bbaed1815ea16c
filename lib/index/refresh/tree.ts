import { findAgent } from "../../agents/registry.ts";
import type { Entry, Source } from "../../agents/source.ts";
import { causeOf } from "../../core/errors.ts";
import { statOf } from "../../core/files.ts";
import { settledStamp, stampOf, UNSETTLED } from "../../core/stamps.ts";
import { warn } from "../../core/warnings.ts";
import type { Index } from "../db/database.ts";
import { readerThreadModule } from "../thread_name.ts";
import type { Changes } from "./changes.ts";
import { forgetFile, ingestFile, type Tracked } from "./read_file.ts";
import type { Root } from "./roots.ts";
import { DEPTHS, NEVER_CHECKED, TOP } from "./survey.ts";

interface EntryRow {
  id: number;
  source: string;
  home: string;
  entry: string;
}

/** A file as it was just before reading. */
interface Look {
  tracked: Tracked;
  info: Deno.FileInfo | undefined;
  stamp: number;
}

/** A growing file is told by its size, so only small ones are worth a second look after a very recent change. */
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
    private readonly sources: Source[],
    /** Without this, new detail entries are only noted, for the first command that needs them. */
    private readonly needsDetail: boolean,
  ) {
    this.#lastId = index.value<number>("SELECT max(id) FROM watched WHERE id > 0") ?? TOP;
  }

  setRoots(roots: Root[]): Promise<void> {
    return this.#setChildren(TOP, roots);
  }

  /** Lists a folder again, or puts a file in line for reading. */
  async revisit(id: number): Promise<void> {
    const row = this.index.get<EntryRow>("SELECT * FROM entries WHERE id = ?", id);
    const source = this.sources.find(({ name }) => name === row?.source);
    if (row && source) await this.#visit({ id, source, home: row.home, entry: JSON.parse(row.entry) });
  }

  /** Reads files that are due. Many new ones are shared with another thread. */
  async readAll(files: Tracked[], onProgress?: (done: number, total: number) => void): Promise<void> {
    const known = new Set(files.length > 1 ? this.index.json<number[]>("SELECT json_group_array(id) FROM files") : []);
    const looks = files.map((tracked): Look => {
      const info = this.#look(tracked);
      return { tracked, info, stamp: (info?.size ?? 0) <= SECOND_LOOK_BYTES ? settledStamp(info) : stampOf(info) };
    });
    const isNew = ({ tracked, info }: Look): boolean =>
      files.length > 1 && info?.isFile === true && !known.has(tracked.id) && !!findAgent(tracked.source.name);
    const read = async ({ tracked, info, stamp }: Look, left: () => number = () => this.due.size): Promise<void> => {
      // Also within a file, since one can take seconds.
      const report = (): void => onProgress?.(Math.max(0, files.length - left()), files.length);
      this.#noteRead(tracked, stamp, await ingestFile(this.index, this.changes, tracked, info, report));
    };

    const shared = looks.filter(isNew);
    const module = shared.reduce((sum, { info }) => sum + info!.size, 0) > WORTH_A_THREAD_BYTES && readerThreadModule();
    // The other thread needs the cache folder, which cannot be used if the index is in memory.
    if (module && !this.index.isInMemory) {
      const { claim, SecondReader } = await import("./second_thread.ts");
      using other = new SecondReader(module, this.index, this.changes);
      await other.start(shared.map(({ tracked: { source, ...rest }, info }) => ({ ...rest, tool: source.name, info })));
      for (let at = 0; claim(other.unclaimed); at++) await read(shared[at], () => Math.max(0, other.unclaimed[0]));
      const joined = await other.join();
      for (const { tracked, stamp } of shared) if (joined.has(tracked.id)) this.#noteRead(tracked, stamp, true);
    }
    for (const look of looks) if (this.due.has(look.tracked.id)) await read(look);
  }

  #noteRead({ id, entry }: Tracked, stamp: number, isRead: boolean): void {
    this.due.delete(id);
    const file = this.index.get<{ role: string; prompts: number }>("SELECT role, prompts FROM files WHERE id = ?", id);
    // The first prompt is what makes a session exist.
    const depth = entry.detail || file?.role === "subagent" ? "everything" : file?.prompts ? "sessions" : "ids";
    const checked = entry.version === undefined || !isRead ? DEPTHS[depth] : NEVER_CHECKED;
    this.index.run("UPDATE watched SET stamp = ?, depth = ? WHERE id = ?", isRead ? stamp : UNSETTLED, checked, id);
  }

  /** Leaves a kept copy unread, because its session has a transcript. */
  rest({ id }: Tracked): void {
    this.due.delete(id);
    forgetFile(this.index, this.changes, id);
    this.index.run("UPDATE watched SET depth = ? WHERE id = ?", NEVER_CHECKED, id);
  }

  /** Stamps are taken before reading, so that a change made meanwhile shows next time. */
  #look({ id, entry }: Tracked): Deno.FileInfo | undefined {
    for (const path of entry.companions ?? []) {
      this.index.run("UPDATE watched SET stamp = ? WHERE owner = ? AND path = ?", settledStamp(statOf(path)), id, path);
    }
    return entry.version === undefined ? statOf(entry.path) : undefined;
  }

  async #visit(tracked: Tracked): Promise<void> {
    const { id, source, home, entry } = tracked;
    if (entry.kind === "file") return void this.due.set(id, tracked);
    let stamp = settledStamp(this.#look(tracked));
    let children: Entry[] = [];
    try {
      children = await source.list(entry, home);
    } catch (error) {
      warn(`cannot read ${entry.path}: ${causeOf(error)}`);
      stamp = UNSETTLED;
    }
    this.index.run("UPDATE watched SET stamp = ? WHERE id = ?", stamp, id);
    const inherited = entry.detail ? { detail: true } : {};
    await this.#setChildren(id, children.map((child) => ({ source, home, entry: { ...child, ...inherited } })));
  }

  /** An entry that differs in any way, such as its version, counts as a new one. */
  async #setChildren(parent: number, children: Root[]): Promise<void> {
    const wanted = new Map(children.map((child) => {
      return [`${child.source.name} ${child.home} ${JSON.stringify(child.entry)}`, child];
    }));
    const present = this.index.json<[number, string][]>(
      "SELECT json_group_array(json_array(id, source || ' ' || home || ' ' || entry)) FROM entries WHERE parent = ?",
      parent,
    );
    for (const [id, identity] of present) if (!wanted.delete(identity)) this.#remove(id);
    for (const child of wanted.values()) await this.#add(parent, child);
  }

  async #add(parent: number, child: Root): Promise<void> {
    const { source, home, entry } = child;
    const id = ++this.#lastId;
    const depth = DEPTHS[entry.detail ? "everything" : "ids"];
    const watch = "INSERT INTO watched VALUES (?, ?, 0, ?, ?)";
    const row = [id, parent, source.name, home, JSON.stringify(entry), entry.keptFor ? entry.session ?? "" : null];
    this.index.run("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?)", ...row);
    this.index.run(watch, id, entry.version === undefined ? depth : NEVER_CHECKED, entry.path, null);
    for (const path of entry.companions ?? []) this.index.run(watch, ++this.#lastId, depth, path, id);
    if (this.needsDetail || !entry.detail || entry.version !== undefined) await this.#visit({ id, ...child });
  }

  #remove(id: number): void {
    const children = this.index.json<number[]>("SELECT json_group_array(id) FROM entries WHERE parent = ?", id);
    for (const child of children) this.#remove(child);
    this.due.delete(id);
    forgetFile(this.index, this.changes, id);
    const keptFor = this.index.value<string>("DELETE FROM entries WHERE id = ? RETURNING kept_for", id);
    if (keptFor) this.changes.sessions.add(keptFor);
    this.index.run("DELETE FROM watched WHERE id = ?1 OR owner = ?1", id);
  }
}
