import type { AgentProfile } from "../agents/agent.ts";
import { surroundingAgents } from "../agents/registry.ts";
import { activeHome } from "../agents/shared/homes.ts";
import { UserError } from "../core/errors.ts";
import { isWithin, withTilde, workingDir, workingDirIfAny } from "../core/paths.ts";
import type { Session, SessionName } from "../core/session.ts";
import { Deletions } from "../marks/deletions.ts";
import type { Store } from "../store/store.ts";
import { type Filter, HASH_LENGTH, stemOf } from "../store/types.ts";
import { cleanLine } from "./view/clean.ts";
import { truncate } from "./view/width.ts";

const CANDIDATES_SHOWN = 20;

/** True for four or more hex characters with a digit, which are more likely a mistyped hash than a word. */
export function looksLikeHash(word: string): boolean {
  return /^[0-9a-f]{4}[0-9a-f-]*$/i.test(word) && /\d/.test(word);
}

/** The one session that a word names. */
export async function resolveSession(store: Store, word: string): Promise<Session> {
  let found = await store.sessionsNamed(word);
  // The session may be known only from the hooks' records, which only a full check reads.
  if (found.length === 0) found = await store.sessionsNamed(word, { depth: "everything" });
  if (found.length > 0) return onlySession(found, word);
  const [removed] = await store.sessionsNamed(word, { removed: true });
  if (removed) {
    throw new UserError(`the transcript of ${removed.hash} was deleted; xs ${removed.hash} rescues the session`);
  }
  throw new UserError(`no session matches "${word}"; xl lists them`);
}

/** Throws, listing the candidates, if there are several. */
export function onlySession(found: Session[], word: string): Session {
  if (found.length === 1) return found[0];
  const candidates = found.slice(-CANDIDATES_SHOWN).map(({ hash, dir, title }) =>
    `\n  ${cleanLine(`${hash}  ${withTilde(dir ?? "-")}  ${truncate(title ?? "-", 40)}`)}`
  );
  throw new UserError(`"${word}" is ambiguous; it matches ${found.length} sessions:${candidates.join("")}`);
}

/** The sessions that `xd` removed and that a word could mean. Only their ids are left. */
export function deletedSessionsNamed(word: string): SessionName[] {
  return new Deletions().names().filter(({ id }) =>
    id === word || (word.length >= HASH_LENGTH && (id.startsWith(word) || id.endsWith(word)))
  );
}

/**
 * The session that this process runs in, if any. If one agent started another, it is the one that was active last,
 * which is the inner one.
 */
export async function currentSession(store: Store): Promise<Session | undefined> {
  const agents = surroundingAgents();
  const sessions = [];
  for (const { agent, id } of agents) {
    const session = id
      ? await store.session({ tool: agent.name, id }) ?? unwritten(agent, id)
      : await newestHere(store, agent);
    if (session) sessions.push(session);
  }
  if (sessions.length > 0 || agents.length === 0) {
    return sessions.sort((a, b) => (b.updated ?? 0) - (a.updated ?? 0))[0];
  }
  throw new UserError(`${agents[0].agent.label} has recorded no session in this directory yet; send it a prompt first`);
}

/** A session whose agent has not written a transcript yet. */
function unwritten({ name: tool, homes }: AgentProfile, id: string): Session {
  const hash = stemOf({ tool, id });
  return { id, tool, hash, home: activeHome(homes), dir: workingDirIfAny(), updated: Date.now() };
}

/**
 * The agent's newest session in this directory or the nearest one above, for agents that do not pass on a session id.
 */
async function newestHere(store: Store, agent: AgentProfile): Promise<Session | undefined> {
  const around = (await store.sessions({ tool: agent.name })).filter(({ dir }) => dir && isWithin(workingDir(), dir));
  const nearest = Math.max(...around.map(({ dir }) => dir!.length));
  return around.findLast(({ dir }) => dir!.length === nearest);
}

/** The sessions of exactly this directory, oldest first. */
export async function sessionsHere(store: Store, filter: Filter = {}): Promise<Session[]> {
  return (await store.sessions({ ...filter, dirs: [workingDir()] })).filter(({ dir }) => isWithin(workingDir(), dir!));
}
