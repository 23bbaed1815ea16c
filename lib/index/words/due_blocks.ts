// Works out what the word index lacks. A block without a batch is due, and a later step indexes it.
import { type Session, sessionKey } from "../../core/session.ts";
import type { Index } from "../db/database.ts";
import { LIST } from "../db/schema.ts";
import { type Block, blocksOf, textBlock } from "./blocks.ts";
import { ROWS_PER_BATCH } from "./schema.ts";

/** A handoff log's masked text. If no session is known to have written it, `session` stands in for one. */
export interface LogText {
  /** Its path. The stubs of a draft share one. */
  log: string;
  time: number;
  text: string;
  session: Session;
}

interface StoredBlock {
  id: number;
  key: string;
  name: string;
  signature: string;
  batch: number | null;
}

/** SQLite sorts all events of these sessions in memory. */
const SESSIONS_AT_ONCE = 500;
/** The name of a log's block is its number and its path. */
const IS_LOG = "name GLOB 'log *'";

export function pathOfLog(blockName: string): string {
  return blockName.replace(/^log \d+ /, "");
}

/** Follows the sessions that have changed since the word index last looked. */
export function followSessions(words: Index, index: Index): void {
  const [current, stored] = [[index, "sessions"] as const, [words, "owners"] as const].map(([database, table]) =>
    new Map(database.json<[string, number][]>(
      `SELECT json_group_array(json_array(key, revision)) FROM ${table} WHERE revision IS NOT NULL`,
    ))
  );
  const changed = [...current.keys()].filter((key) => current.get(key) !== stored.get(key));
  const gone = [...stored.keys()].filter((key) => !current.has(key));
  words.run(
    `INSERT INTO owners (key, revision) SELECT value ->> 0, value ->> 1 FROM json_each(?) WHERE true
     ON CONFLICT DO UPDATE SET revision = excluded.revision`,
    JSON.stringify(changed.map((key) => [key, current.get(key)])),
  );
  while (changed.length > 0) {
    const keys = changed.splice(0, SESSIONS_AT_ONCE);
    const before = storedBlocks(words, `key IN ${LIST} AND NOT ${IS_LOG}`, JSON.stringify(keys));
    replaceBlocks(words, before, blocksOf(index, keys));
  }
  replaceBlocks(words, storedBlocks(words, `key IN ${LIST}`, JSON.stringify(gone)), []);
  words.run(`DELETE FROM owners WHERE key IN ${LIST}`, JSON.stringify(gone));
  // A log may now have a known author, or none.
  if (gone.length > 0) words.setMeta("logs", "");
}

/** Makes these the logs that the word index holds. */
export function followLogs(words: Index, logs: LogText[]): void {
  const blocks = [...Map.groupBy(logs, ({ log }) => log).values()].flatMap((stubs) =>
    stubs.map(({ log, time, text, session }, nth) => {
      words.run(
        `INSERT INTO owners (key, stand_in) VALUES (?, ?)
         ON CONFLICT DO UPDATE SET stand_in = excluded.stand_in WHERE revision IS NULL`,
        sessionKey(session),
        JSON.stringify(session),
      );
      return textBlock(sessionKey(session), `log ${nth} ${log}`, "logs", time, [text]);
    })
  );
  replaceBlocks(words, storedBlocks(words, IS_LOG), blocks);
  words.run("DELETE FROM owners WHERE revision IS NULL AND id NOT IN (SELECT owner FROM blocks)");
}

function storedBlocks(words: Index, condition: string, ...values: string[]): StoredBlock[] {
  return words.json(
    `SELECT json_group_array(json_object('id', b.rowid, 'key', key, 'name', name, 'signature', signature, 'batch', batch))
     FROM owners o JOIN blocks b ON b.owner = o.id WHERE ${condition}`,
    ...values,
  );
}

/**
 * A block that has changed leaves its old words behind in their batch, where they lead nowhere. Text that was removed
 * must not stay anywhere, so a block that is gone takes its batch along.
 */
function replaceBlocks(words: Index, before: StoredBlock[], after: Block[]): void {
  const wanted = new Map(after.map((block) => [`${block.key} ${block.name}`, block]));
  const spoiled = new Set<number>();
  for (const { id, key, name, signature, batch } of before) {
    const block = wanted.get(`${key} ${name}`);
    if (block?.signature === signature) wanted.delete(`${key} ${name}`);
    else {
      words.run("DELETE FROM blocks WHERE rowid = ?", id);
      words.run("UPDATE batches SET has_dead = 1 WHERE id = ?", batch);
      if (!block && batch !== null) spoiled.add(batch);
    }
  }
  words.run(
    `INSERT INTO blocks (owner, name, signature, bytes, first_event, texts)
     SELECT (SELECT id FROM owners WHERE owners.key = value ->> 0), value ->> 1, value ->> 2, value ->> 3, value ->> 4, value ->> 5
     FROM json_each(?)`,
    JSON.stringify(Array.from(wanted.values(), (b) => [b.key, b.name, b.signature, b.bytes, b.firstEvent, b.texts])),
  );
  for (const batch of spoiled) dropBatch(words, batch);
}

/** Its blocks become due again. */
export function dropBatch(words: Index, batch: number): void {
  words.run("UPDATE blocks SET batch = NULL WHERE batch = ?", batch);
  words.run("DELETE FROM postings WHERE id BETWEEN ? AND ?", batch * ROWS_PER_BATCH, (batch + 1) * ROWS_PER_BATCH - 1);
  words.run("DELETE FROM passages WHERE batch = ?", batch);
  words.run("DELETE FROM batches WHERE id = ?", batch);
}
