import type { Entry, Source } from "../agents/source.ts";
import { messageOf } from "../errors.ts";
import { statOf } from "../files.ts";
import { warn } from "../warnings.ts";
import type { Changes } from "./changes.ts";
import type { Index } from "./database.ts";
import { DEPTHS, NEVER_CHECKED } from "./freshness.ts";
import { forgetFile, ingestFile, type Tracked } from "./ingest.ts";
import { settledStamp, stampOf, UNSETTLED } from "./stamps.ts";

/** An entry with what it belongs to. */
export type Root = Omit<Tracked, "id">;

interface EntryRow {
  id: number;
  source: string;
  home: string;
  entry: string;
}

const TOP = 0;
/** A growing file is told by its size, so only small ones are worth a second look after a very recent change. */
const SECOND_LOOK_BYTES = 64 * 1024;

/** The folders and files that the index follows, during one refresh. */
export class Tree {
  /** Files that must be read. */
  readonly due = new Map<number, Tracked>();
  #lastId: number;

  constructor(
    private readonly index: Index,
    private readonly changes: Changes,
    private readonly sources: Source[],
  ) {
    this.#lastId = index.value<number>("SELECT max(id) FROM watched") ?? TOP;
  }

  setRoots(roots: Root[]): void {
    this.#setChildren(TOP, roots);
  }

  /** Lists a folder again, or puts a file in line for reading. */
  revisit(id: number): void {
    const row = this.index.get<EntryRow>("SELECT * FROM entries WHERE id = ?", id);
    const source = this.sources.find(({ name }) => name === row?.source);
    if (row && source) this.#visit({ id, source, home: row.home, entry: JSON.parse(row.entry) });
  }

  async read(tracked: Tracked): Promise<void> {
    const { id, entry } = tracked;
    this.due.delete(id);
    const info = this.#look(tracked);
    const isSmall = (info?.size ?? 0) <= SECOND_LOOK_BYTES;
    const stamp = isSmall ? settledStamp(info) : stampOf(info);
    const isRead = await ingestFile(this.index, this.changes, tracked, info);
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

  #visit(tracked: Tracked): void {
    const { id, source, home, entry } = tracked;
    if (entry.kind === "file") return void this.due.set(id, tracked);
    let stamp = settledStamp(this.#look(tracked));
    let children: Entry[] = [];
    try {
      children = source.list(entry, home);
    } catch (error) {
      warn(`cannot read ${entry.path}: ${messageOf(error).replace(/ \(os error.*/s, "")}`);
      stamp = UNSETTLED;
    }
    this.index.run("UPDATE watched SET stamp = ? WHERE id = ?", stamp, id);
    const inherited = entry.detail ? { detail: true } : {};
    this.#setChildren(id, children.map((child) => ({ source, home, entry: { ...child, ...inherited } })));
  }

  /** An entry that differs in any way, such as its version, counts as a new one. */
  #setChildren(parent: number, children: Root[]): void {
    const wanted = new Map(children.map((child) => {
      return [`${child.source.name} ${child.home} ${JSON.stringify(child.entry)}`, child];
    }));
    const present = this.index.json<[number, string][]>(
      "SELECT json_group_array(json_array(id, source || ' ' || home || ' ' || entry)) FROM entries WHERE parent = ?",
      parent,
    );
    for (const [id, identity] of present) if (!wanted.delete(identity)) this.#remove(id);
    for (const child of wanted.values()) this.#add(parent, child);
  }

  #add(parent: number, child: Root): void {
    const { source, home, entry } = child;
    const id = ++this.#lastId;
    const depth = DEPTHS[entry.detail ? "everything" : "ids"];
    const watch = "INSERT INTO watched VALUES (?, ?, 0, ?, ?)";
    const row = [id, parent, source.name, home, JSON.stringify(entry), entry.keptFor ? entry.session ?? "" : null];
    this.index.run("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?)", ...row);
    this.index.run(watch, id, entry.version === undefined ? depth : NEVER_CHECKED, entry.path, null);
    for (const path of entry.companions ?? []) this.index.run(watch, ++this.#lastId, depth, path, id);
    this.#visit({ id, ...child });
  }

  #remove(id: number): void {
    this.#setChildren(id, []);
    this.due.delete(id);
    forgetFile(this.index, this.changes, id);
    const keptFor = this.index.value<string>("DELETE FROM entries WHERE id = ? RETURNING kept_for", id);
    if (keptFor) this.changes.sessions.add(keptFor);
    this.index.run("DELETE FROM watched WHERE id = ?1 OR owner = ?1", id);
  }
}
