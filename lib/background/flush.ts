import { isInterrupted } from "../agents/interrupted.ts";
import { query } from "../catalog.ts";
import { readText, writeAtomic } from "../files.ts";
import { flushCommands } from "../history/flush.ts";
import { historyStateDir } from "../history/shell_note.ts";
import { findTarget, flushesByItself, NoHistory, type Target } from "../history/target.ts";
import { listCommands } from "../index/commands.ts";
import { Where } from "../index/filter.ts";
import { type Session, sessionsWhere } from "../index/sessions.ts";
import { parseObject } from "../json.ts";
import { withLock } from "../lock.ts";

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
