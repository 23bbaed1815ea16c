import { messageOf, UserError } from "../core/errors.ts";
import { statOf } from "../core/files.ts";
import { indexFile, sessionsFile } from "../core/paths.ts";
import type { SessionName } from "../core/session.ts";
import { type OtherIndex, otherIndexes, removeOtherIndexes, removeUnusedIndexes } from "../index/other_indexes.ts";
import { CurrentWords, removeWords } from "../index/words/current_words.ts";
import { removeAuditLog } from "../marks/audit_log.ts";
import { removeNote } from "../marks/hook_notes.ts";
import { removeJobs } from "../marks/jobs.ts";
import { replaceRows } from "../marks/jsonl_file.ts";
import { eraseCopies } from "../marks/kept/folder.ts";
import { withRowsLock } from "../marks/rows.ts";
import type { Access } from "./access.ts";

/** The part of the Store that checks, rebuilds and erases what is stored. */
export class Upkeep {
  constructor(private readonly access: Access) {}

  /** Runs SQLite's check of both indexes, and gives what it finds wrong. */
  async indexDamage(): Promise<string | undefined> {
    return await this.access.ask({ depth: "none" }, (index) => index.damage()) ??
      await withWords((words) => words.damage());
  }

  async rebuildIndex(): Promise<void> {
    await removeWords();
    await this.access.updateIndexFile(true);
  }

  /** The indexes that other hosts have left in this cache. */
  otherIndexes(): OtherIndex[] {
    return otherIndexes().filter(({ bytes }) => bytes > 0);
  }

  removeUnusedIndexes(): void {
    removeUnusedIndexes();
  }

  /** Erases the session's row, jobs, audit log and kept copies, and its text in every host's index. */
  async erase(session: SessionName): Promise<void> {
    await eraseCopies(session);
    await removeJobs(session);
    removeAuditLog(session);
    removeNote(session);
    await withRowsLock(() => replaceRows(sessionsFile(), session, () => []));
    try {
      removeOtherIndexes();
      if (statOf(indexFile())) await this.access.updateIndexFile(false);
      await withWords((words) => words.erase((question) => this.access.ask({ depth: "none" }, question)));
    } catch (error) {
      throw new UserError(`the session is deleted, but its text is still in ${indexFile()}: ${messageOf(error)}`);
    }
  }
}

function withWords<T>(work: (words: CurrentWords) => Promise<T>): Promise<T> {
  const words = new CurrentWords();
  return work(words).finally(() => words.close());
}
