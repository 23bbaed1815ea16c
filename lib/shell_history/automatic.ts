import { readText, writeAtomic } from "../core/files.ts";
import { parseObject } from "../core/json.ts";
import { withLock } from "../core/lock.ts";
import { type Session, sessionKey } from "../core/session.ts";
import { OpenSessions } from "../store/open_sessions.ts";
import type { Store } from "../store/store.ts";
import { flushSessions } from "./flush.ts";
import { historyStateDir } from "./shell_note.ts";
import { findTarget, flushesByItself, NoHistory, type Target } from "./target.ts";

function automaticTarget({ settings }: Store): Target | undefined {
  try {
    const target = flushesByItself(settings) ? findTarget(settings) : undefined;
    // A shell that runs `history -n; history -w` would lose the flushed lines and duplicate as many of the user's.
    return target?.options.includes("rereads") ? undefined : target;
  } catch (error) {
    if (error instanceof NoHistory) return undefined;
    throw error;
  }
}

export async function flushEndedSession(store: Store, session: Session): Promise<void> {
  const target = session.headless ? undefined : automaticTarget(store);
  if (target) await flushSessions(store, target, [session], "automatic");
}

/** Flushes the sessions that a hook saw open, that are not open now, and whose end no hook saw. */
export async function flushCrashedSessions(store: Store, startingKey: string): Promise<void> {
  const target = automaticTarget(store);
  if (!target) return;
  const crashed = (await store.sessions({ unfinished: true }))
    .filter((session) =>
      !session.headless && sessionKey(session) !== startingKey && store.part(OpenSessions).isInterrupted(session)
    );
  // Even without a session, a flush moves the entries that 1.0 wrote to the start of the file.
  if (crashed.length === 0) return void await flushSessions(store, target, [], "automatic");

  // A crashed session stays unfinished forever, so this file notes how far each has been flushed.
  const path = `${historyStateDir()}/recovered.json`;
  await withLock(path, async () => {
    const recovered = parseObject(readText(path) ?? "") ?? {};
    const due = crashed.filter(({ id, updated = 0 }) => recovered[id] !== updated);
    await flushSessions(store, target, due, "automatic");
    if (due.length > 0) {
      writeAtomic(path, JSON.stringify(Object.fromEntries(crashed.map(({ id, updated = 0 }) => [id, updated]))));
    }
  });
}
