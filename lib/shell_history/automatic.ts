import { readText, writeAtomic } from "../core/files.ts";
import { parseObject } from "../core/json.ts";
import { withLock } from "../core/lock.ts";
import { listCommands } from "../index/query/commands.ts";
import { type Session, sessionsWhere } from "../index/query/sessions.ts";
import { Where } from "../index/query/where.ts";
import { isInterrupted } from "../store/open_sessions.ts";
import { query } from "../store/store.ts";
import { flushCommands } from "./flush.ts";
import { historyStateDir } from "./shell_note.ts";
import { findTarget, flushesByItself, NoHistory, type Target } from "./target.ts";

function automaticTarget(): Target | undefined {
  try {
    return flushesByItself() ? findTarget() : undefined;
  } catch (error) {
    if (error instanceof NoHistory) return undefined;
    throw error;
  }
}

async function flushSessions(target: Target, sessions: Session[]): Promise<void> {
  const ids = sessions.map(({ id }) => id);
  await flushCommands(
    target,
    await query({ depth: "everything" }, (index) => listCommands(index, { ids })),
    "automatic",
  );
}

export async function flushEndedSession(session: Session): Promise<void> {
  const target = session.headless ? undefined : automaticTarget();
  if (target) await flushSessions(target, [session]);
}

/** Flushes the sessions that a hook saw open, that are not open now, and whose end no hook saw. */
export async function flushCrashedSessions(starting: string): Promise<void> {
  const target = automaticTarget();
  if (!target) return;
  const unfinished = new Where().and("s.info ->> 'unfinished' AND NOT s.headless");
  const sessions = await query({ depth: "sessions" }, (index) => sessionsWhere(index, unfinished));
  const crashed = sessions.filter((session) => session.id !== starting && isInterrupted(session));
  if (crashed.length === 0) return void await flushCommands(target, [], "automatic");

  // A crashed session stays unfinished for good, so this notes how far each was flushed.
  const path = `${historyStateDir()}/recovered.json`;
  await withLock(path, async () => {
    const recovered = parseObject(readText(path) ?? "") ?? {};
    const due = crashed.filter(({ id, updated = 0 }) => recovered[id] !== updated);
    if (due.length === 0) return;
    await flushSessions(target, due);
    writeAtomic(path, JSON.stringify(Object.fromEntries(crashed.map(({ id, updated = 0 }) => [id, updated]))));
  });
}
