import type { Agent } from "../agents/agent.ts";
import { AGENTS } from "../agents/registry.ts";
import { UserError } from "../core/errors.ts";
import { withTilde } from "../core/paths.ts";
import type { Index } from "../index/db/database.ts";
import { getSession, type Session, sessionsNamed } from "../index/query/sessions.ts";
import { query } from "../store/store.ts";
import { cleanLine } from "./view/clean.ts";
import { truncate } from "./view/width.ts";

const CANDIDATES_SHOWN = 20;

/** The one session that a word names. */
export function resolveSession(index: Index, word: string): Session {
  const found = sessionsNamed(index, word);
  if (found.length === 0) throw new UserError(`no session matches "${word}"; xl lists them`);
  return onlySession(found, word);
}

/** Throws, listing the candidates, if there are several. */
export function onlySession(found: Session[], word: string): Session {
  if (found.length === 1) return found[0];
  const candidates = found.slice(-CANDIDATES_SHOWN).map(({ hash, dir, title }) =>
    `\n  ${cleanLine(`${hash}  ${withTilde(dir ?? "-")}  ${truncate(title ?? "-", 40)}`)}`
  );
  throw new UserError(`"${word}" is ambiguous; it matches ${found.length} sessions:${candidates.join("")}`);
}

/** The one session that a word names, with all of its own files checked for changes. */
export function lookUpSession(word: string): Promise<Session> {
  return query({ depth: "ids", about: [word] }, (index) => resolveSession(index, word));
}

export interface CurrentSession {
  agent: Agent;
  id: string;
  /** Absent until the agent has written a transcript. */
  session?: Session;
}

/** The session that this process runs in. If one agent started another, the inner one spoke last. */
export function currentSession(index: Index): CurrentSession | undefined {
  return AGENTS.flatMap((agent) => {
    const id = agent.currentSession?.();
    return id ? [{ agent, id, session: getSession(index, id) }] : [];
  }).sort((a, b) => (b.session?.updated ?? Date.now()) - (a.session?.updated ?? Date.now()))[0];
}
