import type { Index } from "../db/database.ts";
import { LIST } from "../db/schema.ts";
import { type Layout, readLayout } from "../words/layout.ts";
import { decodePositions } from "../words/positions.ts";
import {
  COLUMN_TYPES,
  OPENING,
  ORIGIN_BYTES,
  PASSAGE_WORDS,
  type PassageColumns,
  RANKED_PLACES,
  ROWS_PER_BATCH,
} from "../words/schema.ts";
import type { Spot } from "./excerpts.ts";

/** All passages of the word index, numbered consecutively across batches. An "owner" is a session's number there. */
export class Passages {
  readonly count: number;
  /** For each passage its owner, or 0 if it belongs to no block any more. */
  readonly owners: Int32Array;
  /** For each owner, how many words it has. */
  readonly ownerWords: Int32Array;
  readonly totals: Layout["totals"];
  readonly #bases: Map<number, number>;
  readonly #columns: Partial<PassageColumns> = {};
  readonly #positions = new Map<string, Int32Array[]>();

  constructor(private readonly words: Index) {
    const { bases, count, totals, ownerWords, ranges } = readLayout(words);
    [this.#bases, this.count, this.totals, this.ownerWords] = [new Map(bases), count, totals, ownerWords];
    const owners = this.owners = new Int32Array(count);
    for (let at = 0; at < ranges.length; at += 3) owners.fill(ranges[at], ranges[at + 1], ranges[at + 2]);
  }

  column<Name extends keyof PassageColumns>(name: Name): PassageColumns[Name] {
    if (this.#columns[name]) return this.#columns[name];
    const column = this.#columns[name] = new COLUMN_TYPES[name](this.count) as PassageColumns[Name];
    const rows = this.words.all<{ batch: number; content: Uint8Array }>(
      "SELECT batch, content FROM passages WHERE name = ?",
      name,
    );
    for (const { batch, content } of rows) {
      new Uint8Array(column.buffer).set(content, this.#bases.get(batch)! * column.BYTES_PER_ELEMENT);
    }
    return column;
  }

  /** Where a word occurs in the passages that have an owner, in one list for each batch. */
  positionsOf(word: string): Int32Array[] {
    const lists = this.#positions.get(word) ??
      this.words.all<{ id: number; positions: Uint8Array }>("SELECT id, positions FROM postings WHERE word = ?", word)
        .map(({ id, positions }) =>
          decodePositions(positions, this.#bases.get(Math.floor(id / ROWS_PER_BATCH))! * PASSAGE_WORDS, this.owners)
        );
    this.#positions.set(word, lists);
    return lists;
  }

  /** Those of `words` whose list of positions takes at most `mostBytes`. */
  rareAmong(words: string[], mostBytes: number): string[] {
    return this.words.column(
      `SELECT word FROM postings WHERE word IN ${LIST} GROUP BY word HAVING sum(length(positions)) <= ?`,
      JSON.stringify(words),
      mostBytes,
    );
  }

  /** The numbers of an owner's passages. */
  ofOwner(owner: number): number[] {
    return this.words.all<{ batch: number; first: number; passages: number }>(
      `SELECT batch, first_passage first, passages FROM blocks WHERE owner = ? AND batch IS NOT NULL
       ORDER BY first_event IS NULL, first_event, name`,
      owner,
    ).flatMap(({ batch, first, passages: length }) =>
      Array.from({ length }, (_, at) => this.#bases.get(batch)! + first + at)
    );
  }

  spotAt(passage: number): Spot {
    const [batch, base] = [...this.#bases].findLast(([, base]) => base <= passage)!;
    const { origin, ...block } = this.words.get<{ name: string; texts: string | null; origin: Uint8Array }>(
      `SELECT name, texts, substr(origins, (?2 - first_passage) * ${ORIGIN_BYTES} + 1, ${ORIGIN_BYTES}) origin FROM blocks
       WHERE batch = ?1 AND first_passage <= ?2 AND passages > 0 ORDER BY first_passage DESC LIMIT 1`,
      batch,
      passage - base,
    )!;
    const [source, offset] = new Float64Array(origin.slice().buffer);
    return { place: RANKED_PLACES[this.column("places")[passage] % OPENING], source, offset, block };
  }
}
