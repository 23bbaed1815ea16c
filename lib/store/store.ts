import { AGENTS } from "../agents/registry.ts";
import type { Context } from "../core/context.ts";
import { messageOf } from "../core/errors.ts";
import { isWithin, realPath } from "../core/paths.ts";
import type { Pattern } from "../core/pattern.ts";
import { type Session, sessionKey, type SessionName, textsAbout, titleOf } from "../core/session.ts";
import { Settings } from "../core/settings.ts";
import { formatLocal } from "../core/time.ts";
import { CurrentIndex } from "../index/current_index.ts";
import type { Index } from "../index/db/database.ts";
import { countUnkept, readingProblems, skippedLines, unreadableSessions } from "../index/query/health.ts";
import {
  countSessions,
  homesInUse,
  homeVariableTexts,
  listSessions,
  recordFingerprints,
  sessionDirs,
  type SessionQuery,
  sessionsNamed,
  sessionsWithIds,
  tagsInUse,
  titledHashes,
  transcriptsOf,
} from "../index/query/sessions.ts";
import type { Filter } from "../index/query/where.ts";
import type { Depth, Need } from "../index/refresh/survey.ts";
import { upgradeEarlierFiles } from "../legacy/earlier_xmarks.ts";
import { Deletions, isDeleted, noteDeletedRecords, setDeleted } from "../marks/deletions.ts";
import { rowFor, type SessionRow, updateRow, withRowsLock } from "../marks/rows.ts";
import type { Access, Part, ProgressView } from "./access.ts";
import { hiddenCommands, type Hides } from "./command_filter.ts";

/**
 * The one way to sessions, conversations and commands. What it gives is masked, apart from the notes and names
 * that the user typed, and lacks the commands that `history.filter` hides. A Store serves one request: it reads the
 * settings once, and checks the disk once for as much as the questions need.
 */
export class Store implements Context, Disposable {
  readonly #access: Access = {
    context: this,
    ask: (need, question) => this.#ask(need, question),
    askSessions: (need, question) => this.#askSessions(need, question),
    giveTitles: (sessions) => this.#giveTitles(sessions),
    commandFilter: () => this.#filter(),
    updateIndexFile: (rebuilds) =>
      this.#index.updateFile({ depth: "everything" }, rebuilds).finally(() => this.progress?.end()),
    progress: () => this.progress,
    part: (Part) => this.part(Part),
  };
  readonly #parts = new Map<Part<unknown>, unknown>();
  readonly #warnings = new Set<string>();
  readonly #index: CurrentIndex;
  #settings?: Settings;
  #hides?: Promise<Hides | undefined>;
  #upgraded?: Promise<void>;

  constructor(private readonly progress?: ProgressView) {
    this.#index = new CurrentIndex(this, progress?.update);
  }

  /** A part of the Store, such as `Conversations`. It is asked for by its class, so a command carries only those it uses. */
  part<T>(Part: Part<T>): T {
    if (!this.#parts.has(Part)) this.#parts.set(Part, new Part(this.#access));
    return this.#parts.get(Part) as T;
  }

  get settings(): Settings {
    return this.#settings ??= new Settings(AGENTS.map(({ name }) => name), this.warn);
  }

  readonly warn = (message: string): void => void this.#warnings.add(message);

  takeWarnings(): string[] {
    const taken = [...this.#warnings];
    this.#warnings.clear();
    return taken;
  }

  /** Has the next question look at the disk again, as after a write. */
  outdate(): void {
    this.#index.outdate();
  }

  /** Takes a write into the index now, so that the user's next command need not. */
  async refresh(): Promise<void> {
    this.outdate();
    await this.check("ids");
  }

  /** Looks at the disk as deeply as later questions will need. */
  check(depth: Depth): Promise<void> {
    return this.#ask({ depth }, () => {});
  }

  /** Brings the files of the earlier xmarks over, once. */
  upgrade(): Promise<void> {
    return this.#upgraded ??= upgradeEarlierFiles(this).catch((error) =>
      this.warn(`cannot upgrade the earlier xmarks files: ${messageOf(error)}`)
    );
  }

  [Symbol.dispose](): void {
    this.#index.close();
    for (const part of this.#parts.values()) (part as Partial<Disposable>)[Symbol.dispose]?.();
  }

  // Sessions

  /** Oldest first. Of those within the limit, `pattern` keeps the ones in whose description it occurs. */
  async sessions(query: SessionQuery & { pattern?: Pattern } = {}, depth: Depth = "sessions"): Promise<Session[]> {
    const found = await this.#askSessions(needOf(query, depth), (index) => listSessions(index, query));
    const matches = query.pattern?.test(found.map(descriptionOf));
    return matches ? found.filter((_, at) => matches[at]) : found;
  }

  countSessions(filter: Filter = {}): Promise<{ total: number; headless: number }> {
    return this.#ask(needOf(filter, "sessions"), (index) => countSessions(index, filter));
  }

  /** The hashes that start so, with their sessions' titles, newest first. */
  hashes(start: string, limit: number): Promise<[hash: string, title: string][]> {
    return this.#ask({ depth: "ids" }, (index) => titledHashes(index, start, limit, this.settings.usesModelSummaries));
  }

  /** The sessions that a word could mean, with all of their files checked for changes. */
  sessionsNamed(word: string, { removed = false, depth = "ids" as Depth } = {}): Promise<Session[]> {
    return this.#askSessions(
      { depth, about: depth === "none" ? [] : [word] },
      (index) => sessionsNamed(index, word, removed),
    );
  }

  async session(name: SessionName): Promise<Session | undefined> {
    const keys = [sessionKey(name)];
    return (await this.#askSessions(
      { depth: "ids", about: keys },
      (index) => listSessions(index, { keys, withUnlisted: true }),
    ))[0];
  }

  /** For files that name a session by its id alone, as handoff logs do. */
  sessionsWithIds(ids: string[]): Promise<Session[]> {
    return this.#askSessions({ depth: "ids" }, (index) => sessionsWithIds(index, ids));
  }

  /** The ids that only deleted or removed sessions have. */
  async goneIds(): Promise<Set<string>> {
    const removed = await this.sessions({ removed: true, withUnlisted: true }, "ids");
    const ids = new Set([...new Deletions().names(), ...removed].map(({ id }) => id));
    for (const { id } of ids.size > 0 ? await this.sessionsWithIds([...ids]) : []) ids.delete(id);
    return ids;
  }

  homes(): Promise<ReturnType<typeof homesInUse>> {
    return this.#ask({ depth: "ids" }, homesInUse);
  }

  /** Every directory in which a session ran. */
  dirs(): Promise<string[]> {
    return this.#ask({ depth: "ids" }, sessionDirs);
  }

  tags(): Promise<string[]> {
    return this.#ask({ depth: "ids" }, tagsInUse);
  }

  /** The session, with the home variable as other sessions of its account had it if nobody saw its own. */
  async withHomeVariable(session: Session): Promise<Session> {
    if (session.homeVariable !== undefined) return session;
    const texts = await this.#ask({ depth: "none" }, (index) => homeVariableTexts(index, session.tool));
    return { ...session, homeVariable: texts.findLast((text) => realPath(text) === realPath(session.home)) };
  }

  // The state of the data

  async health(): Promise<{ skippedLines: number; problems: string[] }> {
    return await this.#ask(
      { depth: "everything" },
      (index) => ({ skippedLines: skippedLines(index), problems: readingProblems(index) }),
    );
  }

  /** The sessions whose transcript has content but no conversation. */
  unreadableSessions(): Promise<Session[]> {
    return this.#askSessions({ depth: "sessions" }, unreadableSessions);
  }

  /** For each home, how many interactive sessions without a kept copy have been idle since before its `limitOf`. */
  countUnkept(limitOf: Parameters<typeof countUnkept>[1]): Promise<ReturnType<typeof countUnkept>> {
    return this.#ask({ depth: "sessions" }, (index) => countUnkept(index, limitOf));
  }

  // Exact text

  /**
   * The one way to text that is not masked: the paths of the transcripts that the agent has of a session.
   * Only the archive may call this, to keep, restore, export and import.
   */
  exactTranscripts(session: Session): Promise<{ main: string[]; subagents: string[] }> {
    return this.#ask({ depth: "ids", about: [sessionKey(session)] }, (index) => {
      const pathsOf = (role: "main" | "subagent"): string[] =>
        transcriptsOf(index, session, role).filter((path) => isWithin(path, session.home));
      return { main: pathsOf("main"), subagents: pathsOf("subagent") };
    });
  }

  // Changes

  /** Stores what `change` makes of the session's row, which is begun if there is none. Undefined if it is deleted. */
  async changeRow(
    session: Session,
    change: (row: SessionRow) => SessionRow | undefined,
  ): Promise<SessionRow | undefined> {
    const row = await updateRow(session, (stored) => change(stored ?? rowFor(session)));
    this.outdate();
    return row;
  }

  /** Records that the session is deleted, so that no hook, reader or fork brings any of it back. */
  async markDeleted(session: SessionName): Promise<void> {
    if (isDeleted(session)) return;
    // Which records are its own shows only when every file that may share them has been read.
    const fingerprints = await this.#ask({ depth: "everything" }, (index) => recordFingerprints(index, session));
    await withRowsLock(() => {
      noteDeletedRecords(session, fingerprints);
      setDeleted(session, true);
    });
    this.outdate();
  }

  async undelete(session: SessionName): Promise<void> {
    await withRowsLock(() => setDeleted(session, false));
    this.outdate();
  }

  async #ask<T>(need: Need, question: (index: Index) => T): Promise<T> {
    await this.upgrade();
    return this.#index.ask(need, question).finally(() => need.depth === "none" || this.progress?.end());
  }

  async #askSessions(need: Need, question: (index: Index) => Session[]): Promise<Session[]> {
    const sessions = await this.#ask(need, question);
    this.#giveTitles(sessions);
    return sessions;
  }

  #giveTitles(sessions: Session[]): void {
    const withAgentTitles = this.settings.usesModelSummaries;
    for (const session of sessions) session.title = titleOf(session, withAgentTitles);
  }

  #filter(): Promise<Hides | undefined> {
    return this.#hides ??= hiddenCommands(this);
  }
}

/** Whether a session was active before some time may show only in its replies and commands. */
function needOf({ until }: Filter, depth: Depth): Need {
  return { depth: until === undefined || depth === "none" ? depth : "everything" };
}

function descriptionOf(session: Session): string {
  const { id, tool, home, dir, branch, reason, updated, oddDate } = session;
  return [...textsAbout(session), id, tool, home, dir, branch, reason, updated ? formatLocal(updated) : oddDate].filter(
    Boolean,
  ).join("\n");
}
