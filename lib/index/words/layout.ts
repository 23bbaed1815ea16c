// Which passage is whose. Each update works this out and stores it, so that a search need not go through the blocks.
import type { Index } from "../db/database.ts";
import { NEIGHBOURS } from "./schema.ts";

export interface Layout {
  /** Each batch, with the number that its first passage has among all. */
  bases: [batch: number, base: number][];
  count: number;
  /** Without the gaps, and what blocks have left behind. */
  totals: { owners: number; passages: number; words: number };
  /** For each owner, how many words it has. */
  ownerWords: Int32Array;
  /** For each block, its owner, its first passage and the one after its last. */
  ranges: Int32Array;
}

export function storeLayout(words: Index): void {
  const bases = new Map<number, number>();
  let count = 0;
  for (const { id, passages } of words.all<{ id: number; passages: number }>("SELECT id, passages FROM batches")) {
    bases.set(id, count);
    count += passages;
  }
  const blocks = words.json<number[][]>(
    `SELECT json_group_array(json_array(owner, batch, first_passage, passages, words)) FROM blocks WHERE words > 0`,
  );
  const ownerWords = new Int32Array((words.value<number>("SELECT max(id) FROM owners") ?? 0) + 1);
  const ranges = new Int32Array(3 * blocks.length);
  const totals = { owners: 0, passages: 0, words: 0 };
  blocks.forEach((block, nth) => {
    const [owner, start] = [block[0], bases.get(block[1])! + block[2]];
    if (ownerWords[owner] === 0) totals.owners++;
    ownerWords[owner] += block[4];
    totals.passages += block[3];
    totals.words += block[4];
    ranges.set([owner, start, start + block[3]], 3 * nth);
  });
  // The last block has no gap after it.
  const facts = JSON.stringify({ bases: [...bases], count: count + NEIGHBOURS, totals });
  words.run(
    "INSERT OR REPLACE INTO layout VALUES (1, ?, ?, ?)",
    facts,
    ...[ownerWords, ranges].map(({ buffer }) => new Uint8Array(buffer)),
  );
}

export function readLayout(words: Index): Layout {
  const { facts, owner_words, ranges } = words.get<{ facts: string; owner_words: Uint8Array; ranges: Uint8Array }>(
    "SELECT * FROM layout",
  )!;
  const numbers = (bytes: Uint8Array | null): Int32Array => new Int32Array(new Uint8Array(bytes ?? []).buffer);
  return { ...JSON.parse(facts), ownerWords: numbers(owner_words), ranges: numbers(ranges) };
}
