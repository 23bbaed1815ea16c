// Indexes the blocks that are due, one batch at a time.
import type { OnProgress } from "../current_index.ts";
import type { Index } from "../db/database.ts";
import { IDS_PER_FILE } from "../db/schema.ts";
import { type Batch, BatchBuilder } from "./batch.ts";
import type { Block, BlockText } from "./blocks.ts";
import { dropBatch } from "./due_blocks.ts";
import { ROWS_PER_BATCH } from "./schema.ts";

type DueBlock = Block & { id: number };

/** Bounds the memory that a batch takes, and the time to build it again. */
const BATCH_BYTES = 12_000_000;
/** The main index is read in steps this small, because its writers wait meanwhile. */
const STEP_BYTES = 1_000_000;

export async function indexDueBlocks(
  words: Index,
  read: (blocks: Block[]) => Promise<BlockText[][]>,
  onProgress?: OnProgress,
): Promise<void> {
  words.transaction(() => joinSmallBatches(words));
  const due = words.all<DueBlock>(
    `SELECT b.rowid id, key, name, signature, bytes, first_event firstEvent, texts
     FROM blocks b CROSS JOIN owners o ON o.id = b.owner WHERE batch IS NULL ORDER BY first_event`,
  );
  let done = 0;
  for (const blocks of inGroups(due, BATCH_BYTES)) {
    const builder = new BatchBuilder();
    for (const step of inGroups(blocks, STEP_BYTES)) {
      (await read(step)).forEach((texts, at) => builder.add(texts, (step[at].firstEvent ?? 1) % IDS_PER_FILE === 0));
      onProgress?.(done += step.length, due.length, "indexing words");
    }
    words.transaction(() => storeBatch(words, blocks, builder.finish()));
  }
}

/** Batches that are not much larger than what is due are built again with it. That keeps their number small. */
function joinSmallBatches(words: Index): void {
  let due = words.value<number>("SELECT sum(bytes) FROM blocks WHERE batch IS NULL") ?? 0;
  for (
    const { id, bytes } of words.all<{ id: number; bytes: number }>("SELECT id, bytes FROM batches ORDER BY bytes")
  ) {
    if (bytes > 2 * due || due + bytes > BATCH_BYTES) return;
    due += words.value<number>("SELECT sum(bytes) FROM blocks WHERE batch = ?", id) ?? 0;
    dropBatch(words, id);
  }
}

function inGroups(blocks: DueBlock[], mostBytes: number): DueBlock[][] {
  const groups: DueBlock[][] = [];
  let bytes = Infinity;
  for (const block of blocks) {
    if (bytes + block.bytes > mostBytes) {
      groups.push([]);
      bytes = 0;
    }
    groups.at(-1)!.push(block);
    bytes += block.bytes;
  }
  return groups;
}

function storeBatch(words: Index, blocks: DueBlock[], batch: Batch): void {
  const id = words.value<number>(
    "INSERT INTO batches (passages, bytes) VALUES (?, ?) RETURNING id",
    batch.columns.lengths.length,
    blocks.reduce((sum, { bytes }) => sum + bytes, 0),
  )!;
  for (const [name, { buffer }] of Object.entries(batch.columns)) {
    words.run("INSERT INTO passages VALUES (?, ?, ?)", id, name, new Uint8Array(buffer));
  }
  blocks.forEach((block, at) =>
    words.run(
      "UPDATE blocks SET (batch, first_passage, passages, words, origins) = (?, ?, ?, ?, ?) WHERE rowid = ?",
      ...[id, ...batch.placements[at], block.id],
    )
  );
  batch.words.forEach((word, at) => {
    const positions = batch.positions.subarray(batch.starts[at], batch.starts[at + 1]);
    words.run("INSERT INTO postings VALUES (?, ?, ?)", id * ROWS_PER_BATCH + at, word, positions);
  });
}
