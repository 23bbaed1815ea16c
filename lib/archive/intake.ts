import { statOf } from "../core/files.ts";
import type { Lock } from "../core/lock.ts";
import { absolute, homeDir } from "../core/paths.ts";
import { type Session, sessionKey, type SessionName } from "../core/session.ts";
import { isDeleted } from "../marks/deletions.ts";
import { commit, copyFile, earlierPath, openCopy, saveEarlierCopy } from "../marks/kept/folder.ts";
import { damageIn, readPack, type Version, writePack } from "../marks/kept/pack.ts";
import { lockCopies, withScratch } from "../marks/kept/writers.ts";
import { readRow, rowFor, type SessionRow, withRowsLock, writeRows } from "../marks/rows.ts";
import { OpenSessions } from "../store/open_sessions.ts";
import type { Store } from "../store/store.ts";
import { gather, type Gathered } from "./gather.ts";
import { merge, type MergeRules } from "./merge.ts";
import { presentFiles } from "./present.ts";
import { completeSessions } from "./restore.ts";

/**
 * What became of an incoming session. `extended`: it continues a session that is here. `known`: it adds nothing.
 * `split`: the conversation went on in both places. `waiting`: it would replace the files of an open session, so it
 * must be sent again later.
 */
export interface Arrival {
  outcome: "new" | "extended" | "known" | "split" | "waiting";
  /** The new session that came of a split, unless the user has removed that session before. */
  branch?: SessionName;
}

export interface IntakeRules extends MergeRules {
  /** Whether the user has removed a session in a way that only the caller knows of. */
  isRemoved?(name: SessionName): boolean;
  /** Fields for the row of a branch. */
  branchFields?(isOurs: boolean): Partial<SessionRow>;
}

/** Adds versions of sessions from elsewhere to the archive: all of them or none. */
export class Intake {
  /** The packs that are to become kept copies, by the key of their session. */
  readonly #staged = new Map<string, { name: SessionName; pack: string; isKnown: boolean }>();
  readonly #superseded: { name: SessionName; pack: string }[] = [];
  readonly #branchRows = new Map<string, SessionRow>();
  /** By id, the locks of the sessions here whose copies are to be replaced. */
  readonly #locks = new Map<string, Lock>();
  #packs = 0;

  private constructor(private readonly store: Store, private readonly scratch: string) {}

  /** Stores the sessions that `fill` adds. Then it gives each agent the new messages of its closed sessions. */
  static async run<T>(
    store: Store,
    fill: (intake: Intake) => Promise<T>,
    rows?: () => Map<string, SessionRow>,
  ): Promise<T> {
    let intake!: Intake;
    const result = await withScratch(`import-${crypto.randomUUID()}`, async (scratch) => {
      intake = new Intake(store, scratch);
      try {
        const filled = await fill(intake);
        await withRowsLock(() => intake.#commit(rows?.()));
        return filled;
      } finally {
        for (const lock of intake.#locks.values()) lock.release();
      }
    });
    store.outdate();
    await completeSessions(store, [...intake.#staged.values()].flatMap(({ name, isKnown }) => isKnown ? name : []));
    return result;
  }

  /**
   * `incoming` has a manifest for this machine. `session` is the one that is here, if it has any files.
   * Add several in the order of their ids, so that no two processes wait for each other's locks.
   */
  async add(incoming: Version, session: Session | undefined, rules: IntakeRules): Promise<Arrival> {
    if (!session || this.#locks.has(session.id)) return await this.#take(incoming, session, rules);
    const lock = await lockCopies(session.id);
    this.#locks.set(session.id, lock);
    const arrival = await this.#take(incoming, session, rules);
    if (arrival.outcome === "known") {
      this.#locks.delete(session.id);
      lock.release();
    }
    return arrival;
  }

  async #take(incoming: Version, session: Session | undefined, rules: IntakeRules): Promise<Arrival> {
    const staged = this.#staged.get(sessionKey(incoming.manifest));
    if (!session && !staged) return await this.#stage(incoming, false).then(() => ({ outcome: "new" }));
    for (const part of incoming.parts) {
      const damage = await damageIn(part);
      if (damage) throw damage;
    }
    using copy = openCopy(staged?.pack ?? copyFile(session!));
    const present = session && await presentFiles(this.store, session);
    const here: Gathered = staged ? { ...readPack(copy!), isAhead: true } : await gather(session!, present!, copy);
    const { parts, isReplaced, branch } = await merge(here, incoming, absolute(here.manifest.home, homeDir()), rules);
    if (isReplaced && session && this.store.part(OpenSessions).has(session)) return { outcome: "waiting" };

    const isBranchKept = branch !== undefined && await this.#addBranch(branch, session, rules);
    if (isReplaced && !isBranchKept) this.#superseded.push({ name: here.manifest, pack: await this.#pack(here) });
    if (parts) {
      if (here.leftOut && !staged) saveEarlierCopy(copyFile(session!), here.leftOut === "superseded");
      const { name = incoming.manifest.name, title = incoming.manifest.title } = here.manifest;
      const updated = Math.max(
        here.parts.length > 0 && !isReplaced ? here.manifest.updated : 0,
        incoming.manifest.updated,
      );
      const overrules = session?.transcript ? present!.signature : undefined;
      await this.#stage({ manifest: { ...here.manifest, name, title, updated, overrules }, parts }, !!session);
    }
    if (isBranchKept) return { outcome: "split", branch: { tool: branch.manifest.tool, id: branch.manifest.id } };
    return { outcome: !parts ? "known" : here.parts.length > 0 ? "extended" : "new" };
  }

  /** False if the user has removed that branch before. */
  async #addBranch(
    branch: Version & { isOurs: boolean },
    of: Session | undefined,
    rules: IntakeRules,
  ): Promise<boolean> {
    const { manifest, isOurs } = branch;
    const known = await this.store.session(manifest);
    const [removed] = await this.store.sessions({ keys: [sessionKey(manifest)], removed: true, withUnlisted: true });
    if (isDeleted(manifest) || removed || rules.isRemoved?.(manifest)) return false;
    const { outcome } = await this.add(branch, known?.transcript || known?.kept ? known : undefined, rules);
    if (of && !known) {
      const { starred, tags, repository, worktree, host, host_id, host_account, local_only } = readRow(of) ?? {};
      this.#branchRows.set(sessionKey(manifest), {
        ...rowFor({ ...of, id: manifest.id, updated: manifest.updated, firstPrompt: undefined, prompts: undefined }),
        ...{ starred: starred === true, tags, repository, worktree, host, host_id, host_account, moved_to: of.dir },
        ...rules.branchFields?.(isOurs),
        ...local_only && { local_only },
      });
    }
    return outcome !== "waiting";
  }

  async #pack({ manifest, parts }: Version): Promise<string> {
    const pack = `${this.scratch}/${this.#packs++}`;
    await writePack(pack, manifest, parts);
    return pack;
  }

  async #stage(version: Version, isKnown: boolean): Promise<void> {
    const [{ tool, id }, pack] = [version.manifest, await this.#pack(version)];
    this.#staged.set(sessionKey({ tool, id }), { name: { tool, id }, pack, isKnown });
  }

  #commit(rows: Map<string, SessionRow> = new Map()): void {
    // A copy that the index does not know is unreadable, or came from another import a moment ago.
    for (const { name, isKnown } of this.#staged.values()) {
      if (!isKnown && statOf(copyFile(name))) saveEarlierCopy(copyFile(name), false);
    }
    // Up to this write nothing has changed, and the renames after it need no space.
    writeRows(new Map([...this.#branchRows, ...rows]));
    for (const { name, pack } of this.#superseded) commit(pack, earlierPath(copyFile(name), true));
    // A branch is stored before the session that it was split from, so that a crash between the two loses nothing.
    for (const { name, pack } of this.#staged.values()) commit(pack, copyFile(name));
  }
}
