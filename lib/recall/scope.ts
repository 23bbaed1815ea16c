// Which sessions a caller may be given. docs/recall.md states the rule.
import { unlessForbidden, UserError } from "../core/errors.ts";
import { statOf } from "../core/files.ts";
import { realPath } from "../core/paths.ts";
import { findRepositories, namesOfRepository, type Repository } from "../core/repository.ts";
import { type Session, sessionKey } from "../core/session.ts";
import { plural } from "../core/text.ts";
import { turnedOnAt } from "../handoff/git_settings.ts";
import { Conversations } from "../store/conversations.ts";
import { Repositories } from "../store/repositories.ts";
import type { Store } from "../store/store.ts";
import type { Filter } from "../store/types.ts";
import { hashOf, quoted } from "./answer.ts";
import type { Caller } from "./caller.ts";

/** The homes of the caller's account, and the sessions of a repository in which handoff logs are on. */
interface Limits {
  homes: string[];
  keys: string[];
  repository?: Repository;
}

const CANDIDATES_SHOWN = 10;

export class Scope {
  private constructor(
    private readonly store: Store,
    private readonly limits: Limits | undefined,
    /** False if every session is in scope. */
    readonly withholds: boolean,
    /** The calling session, and when its present turn began. */
    readonly asker: { key: string; since: number } | undefined,
  ) {}

  static async of(store: Store, caller: Caller): Promise<Scope> {
    const asker = await askerOf(store, caller);
    if (caller.isPerson || store.settings.get("recall.share") === "all") {
      return new Scope(store, undefined, false, asker);
    }
    const [{ account, dir }, used] = [caller, await store.homes()];
    const own = used.filter(({ tool, home }) => tool === account?.tool && realPath(home) === realPath(account.home));
    const repository = dir ? unlessForbidden(() => turnedOnAt(dir))?.repository : undefined;
    const keys = repository ? (await sessionsOf(store, repository)).map(sessionKey) : [];
    return new Scope(store, { homes: own.map(({ home }) => home), keys, repository }, own.length < used.length, asker);
  }

  get inside(): Filter {
    return { among: this.limits };
  }

  get outside(): Filter {
    return { among: this.limits && { ...this.limits, isInverted: true } };
  }

  has(session: Session): boolean {
    return !this.limits || this.limits.homes.includes(session.home) || this.limits.keys.includes(sessionKey(session));
  }

  /** Whether the caller may see a session's logs. They can quote several agents, so only their own repository may. */
  hasLogsOf(session: Session): boolean {
    if (!this.limits) return true;
    const { keys, repository } = this.limits;
    return session.home ? keys.includes(sessionKey(session)) : !!repository && session.dir === repository.mainRoot;
  }

  isCalling(session: Session): boolean {
    return sessionKey(session) === this.asker?.key;
  }

  /** The one session in scope that a word names. */
  async session(word: string): Promise<Session> {
    const named = await this.store.sessionsNamed(word, { depth: "everything" });
    const found = named.filter((session) => this.has(session));
    if (found.length === 1) return found[0];
    if (found.length > 1) {
      const hashes = found.slice(-CANDIDATES_SHOWN).map(hashOf).join(", ");
      throw new UserError(`${quoted(word)} matches ${found.length} sessions, such as ${hashes}; give a whole hash`);
    }
    throw new UserError(
      withheldNote(named.length, "session") || `no session has the hash ${quoted(word)}; search first`,
    );
  }
}

/** The note that says how many matches were withheld, or false if none were. */
export function withheldNote(count: number, noun: string, isLeast: boolean = false): string | false {
  return count > 0 &&
    `Withheld: ${isLeast ? "at least " : ""}${plural(count, `matching ${noun}`)} of other agents or accounts. ` +
      'Only the user may share those, with "recall.share": "all" in the settings of xmarks.';
}

async function askerOf(store: Store, { account, sessionId }: Caller): Promise<Scope["asker"]> {
  const session = account && sessionId ? await store.session({ tool: account.tool, id: sessionId }) : undefined;
  if (!session) return undefined;
  const prompts = await store.part(Conversations).steps(session, { kinds: ["prompt"], last: 5 });
  // An answer in a dialog starts no turn.
  return { key: sessionKey(session), since: prompts.findLast(({ form }) => !form)?.time ?? 0 };
}

/** The sessions of a repository, without those of other repositories that are or were nested inside it. */
async function sessionsOf(store: Store, repository: Repository): Promise<Session[]> {
  const worktrees = await store.part(Repositories).worktreesOf(repository);
  const names = namesOfRepository(repository);
  const byDir = Map.groupBy(await store.sessions({ dirs: worktrees, withUnlisted: true }), ({ dir }) => dir!);
  const around = findRepositories([...byDir.keys()]);
  return [...byDir].flatMap(([dir, sessions], at) => {
    if (statOf(dir)) return around[at]?.commonDir === repository.commonDir ? sessions : [];
    return sessions.filter(({ repository: name }) => name ? names.includes(name) : worktrees.includes(dir));
  });
}
