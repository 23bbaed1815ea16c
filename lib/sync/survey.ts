// Brings the ledger up to date with the sessions, rows and deletions of this machine.
import { canBeKept, findAgent } from "../agents/registry.ts";
import { SESSION_ID } from "../archive/bundle.ts";
import { messageOf } from "../core/errors.ts";
import { statOf } from "../core/files.ts";
import { deletedFile, sessionsFile } from "../core/paths.ts";
import { nameOfKey, type Session, sessionKey } from "../core/session.ts";
import { fingerprint } from "../core/text.ts";
import { Deletions } from "../marks/deletions.ts";
import { earlierCopies, type EarlierCopy } from "../marks/kept/folder.ts";
import { readRows, type SessionRow } from "../marks/rows.ts";
import type { Store } from "../store/store.ts";
import { forgetFiles, lookAtFiles, noteLoss, pathStampOf } from "./files.ts";
import type { Entry, Ledger } from "./ledger.ts";
import { DELETED, LONG_AGO, markNow, type Marks, marksIn, stampsOf } from "./marks.ts";

/** With more changed sessions than this, one look at all subagents is quicker than one for each session. */
const FEW_SESSIONS = 10;

/** The rows and deletions at one moment. */
export class StoredMarks {
  readonly deletions: Deletions = new Deletions();
  readonly lines: Map<string, string>;
  /** A row that is missing from a sound file was taken out by the user. */
  readonly isSound: boolean;
  readonly #changedAt: { rows: number; deletions: number };

  constructor(private readonly ledger: Ledger) {
    const { rows, unreadable } = readRows();
    const [rowsTime, deletionsTime] = [sessionsFile(), deletedFile()].map((path) =>
      statOf(path)?.mtime?.getTime() ?? 0
    );
    this.lines = rows;
    this.isSound = rows.size > 0 && unreadable.length === 0 && ledger.rowsFile === sessionsFile();
    this.#changedAt = { rows: rowsTime, deletions: deletionsTime };
  }

  row(key: string): SessionRow | undefined {
    return JSON.parse(this.lines.get(key) ?? "null") ?? undefined;
  }

  /**
   * Returns the session's marks, and stores their stamps in its entry. A deleted session's only mark is its deletion.
   */
  stamp(key: string, isHere: boolean): Marks {
    const isFirst = !this.ledger.sessions[key];
    const entry = this.ledger.sessions[key] ??= { stamps: {}, digest: 0 };
    const row = this.row(key);
    const isDeleted = this.deletions.has(nameOfKey(key)) || row?.deleted_at !== undefined;
    // A deletion comes after all that this machine has seen of the session, whatever the clocks say.
    const seen = Math.max(entry.updated ?? 0, ...Object.values(entry.stamps).map(([time]) => time));
    const deleted = markNow(
      entry.stamps[DELETED],
      isDeleted ? "true" : null,
      Math.max(this.#changedAt.deletions, seen),
    );
    const editedAt = isFirst ? LONG_AGO : row || (isHere && this.isSound) ? this.#changedAt.rows : undefined;
    const { marks, stamps } = isDeleted ? { marks: {}, stamps: {} } : marksIn(row, entry.stamps, editedAt);
    const deletion: Marks = deleted[0] > 0 ? { [DELETED]: deleted } : {};
    entry.stamps = { ...stamps, ...stampsOf(deletion) };
    return { ...marks, ...deletion };
  }
}

export function isDeletedIn({ stamps }: Entry): boolean {
  return Boolean(stamps[DELETED]?.[1]);
}

/**
 * The files that may be sent. Files from before an edit on another machine may not, since they may hold what the user
 * cut out there.
 */
export function sendableFiles({ files = [], edits = [], knownEdits = [] }: Entry): NonNullable<Entry["files"]> {
  return edits.length < knownEdits.length ? [] : files;
}

export class Survey {
  /** The sessions that are shown, and those that wait to be erased. */
  readonly sessions = new Map<string, Session>();
  /** Sessions that this process cannot see or read, as in a home that a variable hides. A sync leaves them alone. */
  readonly skipped = new Set<string>();
  readonly marks: StoredMarks;

  private constructor(private readonly store: Store, private readonly ledger: Ledger) {
    this.marks = new StoredMarks(ledger);
  }

  static async take(store: Store, ledger: Ledger, onProgress?: (done: number, total: number) => void): Promise<Survey> {
    const found = [...await store.sessions(), ...await store.sessions({ removed: true, withUnlisted: true })];
    const survey = new Survey(store, ledger);
    for (const session of found) survey.sessions.set(sessionKey(session), session);
    const deleted = survey.marks.deletions.names().filter(({ tool }) => tool).map(sessionKey);
    const keys = new Set([
      ...survey.sessions.keys(),
      ...Object.keys(ledger.sessions),
      ...survey.marks.lines.keys(),
      ...deleted,
    ]);
    const changed = [...keys].filter((key) => survey.#hasChanged(key));
    if (changed.length > FEW_SESSIONS) await store.check("everything");
    const earlier = changed.length > 0 ? earlierCopies() : [];
    for (const [done, key] of changed.entries()) {
      onProgress?.(done, changed.length);
      await survey.#update(key, earlier);
    }
    ledger.rowsFile = sessionsFile();
    ledger.save();
    return survey;
  }

  #seen(key: string, pathStamp: number | undefined): number {
    const { name, removedAt, kept, prompts } = this.sessions.get(key) ?? {};
    const facts = [pathStamp, name, removedAt, kept, prompts, this.marks.deletions.has(nameOfKey(key))];
    return fingerprint(`${facts} ${this.marks.lines.get(key)}`);
  }

  #hasChanged(key: string): boolean {
    const [name, session, entry] = [nameOfKey(key), this.sessions.get(key), this.ledger.sessions[key]];
    const isHidden = !session && !this.marks.deletions.has(name) &&
      (this.marks.lines.has(key) || (entry?.home && statOf(entry.paths![0])?.size));
    if (isHidden || !SESSION_ID.test(name.id) || !findAgent(name.tool)) this.skipped.add(key);
    return !this.skipped.has(key) &&
      entry?.seen !== this.#seen(key, entry?.paths && pathStampOf(session ?? {}, entry.paths));
  }

  async #update(key: string, earlier: EarlierCopy[]): Promise<void> {
    const session = this.sessions.get(key);
    this.marks.stamp(key, session !== undefined);
    const entry = this.ledger.sessions[key];
    this.ledger.touch();
    if (isDeletedIn(entry)) this.ledger.sessions[key] = { stamps: entry.stamps, digest: 0 };
    else if (session?.removedAt) {
      forgetFiles(entry);
      entry.loss = "removed";
    } else if (session && (session.transcript || session.kept) && canBeKept(session.tool)) {
      await this.#readFiles(session, entry, earlier);
    } else if (entry.files) noteLoss(nameOfKey(key), entry);
    else if (!session && entry.hadRow && this.marks.isSound) entry.loss = "removed";
    this.#seal(key);
  }

  async #readFiles(session: Session, entry: Entry, earlier: EarlierCopy[]): Promise<void> {
    if (entry.paths && entry.pathStamp === pathStampOf(session, entry.paths)) return;
    try {
      await lookAtFiles(this.store, session, entry, earlier);
    } catch (error) {
      this.store.warn(`cannot send ${session.hash}: ${messageOf(error)}`);
      // A damaged copy is made anew from another machine's.
      if (session.transcript) this.skipped.add(sessionKey(session));
      else forgetFiles(entry);
    }
  }

  #seal(key: string): void {
    const [entry, session] = [this.ledger.sessions[key], this.sessions.get(key)];
    const isDeleted = isDeletedIn(entry);
    const files = sendableFiles(entry).map(({ name, hash, isTranscript }) => isTranscript ? `${name} ${hash}` : name);
    const stamps = Object.entries(entry.stamps).map(String);
    const state = [stamps.sort(), files.sort(), entry.knownEdits, entry.loss, isDeleted ? null : session?.name];
    entry.digest = fingerprint(JSON.stringify(state));
    entry.hadRow = (!isDeleted && this.marks.lines.has(key)) || undefined;
    entry.seen = this.skipped.has(key) ? undefined : this.#seen(key, entry.pathStamp);
  }
}
