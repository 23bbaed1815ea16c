import { noteStep } from "../../core/debug.ts";
import { messageOf } from "../../core/errors.ts";
import { makeDir, removePath, statOf } from "../../core/files.ts";
import { withLock } from "../../core/lock.ts";
import { cacheDir, wordsFile } from "../../core/paths.ts";
import type { OnProgress } from "../current_index.ts";
import { Index, isCorruption, isOutOfReach } from "../db/database.ts";
import { textsOf } from "./blocks.ts";
import { indexDueBlocks } from "./build.ts";
import { dropBatch, followLogs, followSessions } from "./due_blocks.ts";
import { storeLayout } from "./layout.ts";
import { WORDS_SCHEMA, WORDS_VERSION } from "./schema.ts";
import { areLogsCurrent, type Logs, updateLogs } from "./watched_logs.ts";

/** What the word index is made from. */
export interface WordSources {
  /** Answers a question to the main index. */
  read<T>(question: (index: Index) => T): Promise<T>;
  /** Tells which commands to leave out. Its `source` changes when it does. */
  hides?: { (commands: string[]): boolean[]; source: string };
  /** Without this, the logs are taken to be as they were. */
  logs?: Logs;
}

/** Long enough for another command to index the words of many gigabytes. */
const WAIT_SECONDS = 300;

/** The word index for one request. */
export class CurrentWords {
  #words?: Index;

  constructor(private readonly onProgress?: OnProgress) {}

  /**
   * Brings the word index up to date and answers `question`, which must only read. A damaged file is built again, and
   * where the cache cannot be written, the work is done in memory.
   */
  async ask<T>(sources: WordSources, question: (words: Index, index: Index) => T): Promise<T> {
    try {
      return await this.#answer(sources, question);
    } catch (error) {
      const isDamaged = isCorruption(error) || error instanceof SyntaxError;
      if (!isDamaged && !isOutOfReach(error)) throw error;
      this.close();
      if (isDamaged) return await removeWords().then(() => this.#answer(sources, question));
      const words = this.#words = withSchema(await Index.open(":memory:"), sources);
      await this.#update(words, sources);
      return await sources.read((index) => words.transaction(() => question(words, index)));
    }
  }

  /** Takes out all that the main index no longer has, with every trace of it. The next search fills the gaps. */
  async erase(read: WordSources["read"]): Promise<void> {
    this.close();
    if (!statOf(wordsFile())) return;
    await withLock(wordsFile(), async () => {
      try {
        const words = this.#words = await Index.open(wordsFile());
        await read((index) => words.transaction(() => followSessions(words, index)));
        words.transaction(() => {
          followLogs(words, []);
          for (const batch of words.column<number>("SELECT id FROM batches WHERE has_dead")) dropBatch(words, batch);
          words.run("DELETE FROM meta WHERE name IN ('generation', 'logs')");
        });
      } catch {
        // A file that is damaged, or of another version, is erased whole.
        this.close();
        removePath(wordsFile());
      }
    }, WAIT_SECONDS);
  }

  /** What SQLite's check of the file finds wrong, if anything. */
  async damage(): Promise<string | undefined> {
    try {
      return statOf(wordsFile())?.size ? (this.#words ??= await Index.open(wordsFile())).damage() : undefined;
    } catch (error) {
      if (isCorruption(error)) return messageOf(error);
      throw error;
    }
  }

  close(): void {
    this.#words?.close();
    this.#words = undefined;
  }

  async #answer<T>(sources: WordSources, question: (words: Index, index: Index) => T): Promise<T> {
    if (!this.#words && statOf(wordsFile())?.size) this.#words = await Index.open(wordsFile());
    const words = this.#words;
    const atOnce = words &&
      await sources.read((index) =>
        words.transaction(() => isCurrent(words, index, sources) ? { answer: question(words, index) } : undefined)
      );
    if (atOnce) return atOnce.answer;
    makeDir(cacheDir());
    return await withLock(wordsFile(), async () => {
      const words = await this.#openForWriting(sources);
      await this.#update(words, sources);
      return await sources.read((index) => words.transaction(() => question(words, index)));
    }, WAIT_SECONDS);
  }

  /**
   * Opens the file, and empties it if it was built by another version or with another `history.filter`. The caller
   * holds the lock.
   */
  async #openForWriting(sources: WordSources): Promise<Index> {
    this.close();
    if (statOf(wordsFile())?.size) this.#words = await Index.open(wordsFile());
    if (this.#words && hasPremises(this.#words, sources)) return this.#words;
    this.close();
    return withSchema(this.#words = await Index.create(wordsFile()), sources);
  }

  async #update(words: Index, { read, hides, logs }: WordSources): Promise<void> {
    words.exec("PRAGMA cache_size = -12000");
    const generation = await read((index) =>
      words.transaction(() => {
        if (words.meta("generation") !== index.meta("generation")) followSessions(words, index);
        words.setMeta("generation", "");
        return index.meta("generation")!;
      })
    );
    if (logs) await updateLogs(words, logs);
    else words.run("DELETE FROM meta WHERE name = 'watched'");
    await indexDueBlocks(
      words,
      (blocks) => read((index) => blocks.map((block) => textsOf(index, block, hides))),
      this.onProgress,
    );
    words.transaction(() => {
      storeLayout(words);
      words.setMeta("generation", generation);
    });
    noteStep("updating the word index");
  }
}

export function removeWords(): Promise<void> {
  return withLock(wordsFile(), () => [wordsFile(), `${wordsFile()}-journal`].forEach(removePath), WAIT_SECONDS);
}

function withSchema(words: Index, { hides }: WordSources): Index {
  words.transaction(() => {
    words.exec(`${WORDS_SCHEMA} PRAGMA user_version = ${WORDS_VERSION}`);
    words.setMeta("filter", hides?.source ?? "");
  });
  return words;
}

function hasPremises(words: Index, { hides }: WordSources): boolean {
  return words.value("PRAGMA user_version") === WORDS_VERSION && words.meta("filter") === (hides?.source ?? "");
}

function isCurrent(words: Index, index: Index, sources: WordSources): boolean {
  return hasPremises(words, sources) && words.meta("generation") === index.meta("generation") &&
    (!sources.logs || areLogsCurrent(words, sources.logs));
}
