import type { Index } from "../index/db/database.ts";
import { rank, type Ranked, type RankQuery } from "../index/rank/rank.ts";
import type { Depth } from "../index/refresh/survey.ts";
import { CurrentWords, type WordSources } from "../index/words/current_words.ts";
import type { Logs } from "../index/words/watched_logs.ts";
import type { Access } from "./access.ts";

/** The part of the Store that finds sessions by how well they match. */
export class RankedSearch implements Disposable {
  readonly #words: CurrentWords;

  constructor(private readonly access: Access) {
    this.#words = new CurrentWords(access.progress()?.update);
  }

  [Symbol.dispose](): void {
    this.#words.close();
  }

  async best(query: RankQuery, depth: Depth, logs: Logs | undefined): Promise<Ranked> {
    const hides = await this.access.commandFilter();
    const ranked = await this.#ask(depth, logs, (words, index) => rank(words, index, query, hides));
    this.access.giveTitles(ranked.matches.map(({ session }) => session).filter(({ title }) => !title));
    return ranked;
  }

  /** Brings the word index up to date, so that the next search need not. */
  prepare(logs: Logs): Promise<void> {
    return this.#ask("everything", logs, () => {});
  }

  async #ask<T>(depth: Depth, logs: Logs | undefined, question: (words: Index, index: Index) => T): Promise<T> {
    await this.access.ask({ depth }, () => {});
    const sources: WordSources = {
      read: (question) => this.access.ask({ depth: "none" }, question),
      hides: await this.access.commandFilter(),
      logs,
    };
    return await this.#words.ask(sources, question).finally(() => this.access.progress()?.end());
  }
}
