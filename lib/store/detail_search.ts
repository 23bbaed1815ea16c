import type { Pattern } from "../core/pattern.ts";
import { type DetailedTable, filesWithEvents, type IndexedFile, ownEvents } from "../index/query/details.ts";
import type { Hit } from "../index/query/search.ts";
import type { Filter } from "../index/query/where.ts";
import { sourceNamed } from "../index/refresh/roots.ts";
import type { Access } from "./access.ts";
import { blocksOf, maskedBlocks } from "./details/blocks.ts";
import { type DetailedKind, readDetails } from "./details/read.ts";
import { requirementsOf } from "./details/requirements.ts";
import { Sieve } from "./details/sieve.ts";
import { Spool } from "./details/spool.ts";

/** What commands printed, and the diffs of edits. */
export type DetailPlace = "output" | "edits";

const KINDS: Record<DetailPlace, DetailedKind> = { output: "command", edits: "edit" };
const TABLES: Record<DetailedKind, DetailedTable> = { command: "commands", edit: "edits" };
/** How many characters a hit keeps on each side of its match. */
const EXCERPT_REACH = 1000;

/** Each match must be masked to be counted, which is slow. After this many, a file's first match has to do. */
const MOST_COUNTED = 1000;

interface Search {
  pattern: Pattern;
  kinds: DetailedKind[];
  filter: Filter;
}

/** The part of the Store that searches outputs and diffs. No index has them, so it goes through the transcripts. */
export class DetailSearch {
  constructor(private readonly access: Access) {}

  /**
   * The hits in no order; a session may have several. Their text is the masked surroundings of the match. For a very
   * common word, the older sessions' count is NaN.
   */
  async hits(pattern: Pattern, places: DetailPlace[], filter: Filter): Promise<Hit[]> {
    if (places.length === 0) return [];
    const search = { pattern, filter, kinds: places.map((place) => KINDS[place]) };
    const tables = search.kinds.map((kind) => TABLES[kind]);
    const files = await this.access.ask({ depth: "everything" }, (index) => filesWithEvents(index, tables, filter));
    const sieve = new Sieve(requirementsOf(pattern));
    const hits = [];
    let counted = 0;
    for (const file of files) {
      if (!sieve.passes(file.entry, sourceNamed(file.source)?.outputFiles?.(file.entry) ?? [])) continue;
      for (const hit of await this.#hitsIn(file, search, counted >= MOST_COUNTED)) {
        hits.push(hit);
        counted += hit.count || 0;
      }
    }
    return hits;
  }

  async #hitsIn(file: IndexedFile, search: Search, stopsAtFirst: boolean): Promise<Hit[]> {
    const { pattern, kinds, filter } = search;
    using spool = new Spool();
    let hasStopped = false;
    const details = await readDetails([file], {
      spool,
      warn: this.access.context.warn,
      wants: (kind) => kinds.includes(kind),
      isEnough: (kind, text) => hasStopped = stopsAtFirst && mayMatch(blocksOf(kind, [text]), pattern),
    });
    const hits: Hit[] = [];
    for (const kind of kinds) {
      const blocks = (step: number): Iterable<string> => blocksOf(kind, spool.texts(details[kind].get(step)!));
      const likely = [...details[kind].keys()].filter((step) => mayMatch(blocks(step), pattern));
      let hit: Hit | undefined;
      for (const { fingerprint, time } of await this.#shownOf(file, kind, likely, filter)) {
        const text = matchIn(kind, blocks(fingerprint), pattern);
        if (text === undefined) continue;
        hit ??= { session: file.session, count: 0, time, text: excerpt(text, pattern) };
        if (stopsAtFirst) return [{ ...hit, count: NaN }];
        hit.count++;
      }
      if (hit) hits.push(hit);
    }
    // The first match was in a secret, or in a step that is hidden, inherited or out of the filter's time.
    return hasStopped ? await this.#hitsIn(file, search, false) : hits;
  }

  /** Those of the steps that `show` would give for this file and that are within the filter, in order. */
  async #shownOf(
    { id }: IndexedFile,
    kind: DetailedKind,
    fingerprints: number[],
    filter: Filter,
  ): Promise<ReturnType<typeof ownEvents>> {
    if (fingerprints.length === 0) return [];
    const chosen = { file: id, table: TABLES[kind], fingerprints };
    const events = await this.access.ask({ depth: "none" }, (index) => ownEvents(index, chosen, filter));
    const hides = kind === "command" ? await this.access.commandFilter() : undefined;
    const hidden = hides?.(events.map(({ text }) => text));
    return events.filter((_, at) => !hidden?.[at]);
  }
}

/** Whether the text matches before it is masked. Most do not, and need not be masked at all. */
function mayMatch(blocks: Iterable<string>, pattern: Pattern): boolean {
  return Iterator.from(blocks).some((block) => pattern.test([block])[0]);
}

/** The first block that matches once it is masked. The lines that number a diff's hunks are not part of the change. */
function matchIn(kind: DetailedKind, blocks: Iterable<string>, pattern: Pattern): string | undefined {
  return maskedBlocks(kind, blocks).map((block) => kind === "edit" ? block.replace(/^@@.*\n?/gm, "") : block)
    .find((block) => pattern.test([block])[0]);
}

function excerpt(text: string, pattern: Pattern): string {
  const at = pattern.locate(text);
  // A slice would keep all of the text in memory.
  return structuredClone(text.slice(Math.max(0, at - EXCERPT_REACH), at + EXCERPT_REACH)).toWellFormed();
}
