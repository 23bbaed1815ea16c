import { causeOf, UserError } from "../core/errors.ts";
import { linkTarget, makeDir, openPrivate, statOf, writeAtomic } from "../core/files.ts";
import { withLock } from "../core/lock.ts";
import { dirname } from "../core/paths.ts";
import { sessionKey, type SessionName } from "../core/session.ts";
import { Commands } from "../store/commands.ts";
import type { Store } from "../store/store.ts";
import { type Candidate, candidatesOf, type Skipped } from "./candidates.ts";
import { HistoryFile } from "./history_file.ts";
import { type Ledger, readLedger, stateFiles, writeLedger } from "./ledger.ts";
import { type Plan, planFlush } from "./plan.ts";
import type { Swap } from "./shells/format.ts";
import type { Target } from "./target.ts";

/**
 * `automatic` leaves out what was flushed before, even if it is gone from the file. `all` ignores the limit on agents'
 * entries, and writes at the end of the file.
 */
export type FlushMode = "automatic" | "requested" | "all";

export interface FlushResult {
  written: number;
  /** How many older entries of ours were removed to make room. */
  removed: number;
  skipped: Skipped;
  /** The path of the history file's backup, if this flush made one. */
  backup?: string;
}

/** How many times to try if a shell keeps rewriting the file while we change it. */
const ATTEMPTS = 20;

/** Puts the commands of these sessions into the history. */
export async function flushSessions(
  store: Store,
  target: Target,
  sessions: SessionName[],
  mode: FlushMode,
): Promise<FlushResult> {
  const keys = sessions.map(sessionKey);
  // This throws if the filter is broken, so that nothing counts as flushed until the filter is corrected.
  const filtered = await store.part(Commands).countFiltered(keys);
  const { candidates, skipped } = candidatesOf((await store.part(Commands).find({ keys })).runs);
  skipped.filtered = filtered;
  const files = stateFiles(linkTarget(target.path));
  // Even with nothing to write, the entries that 1.0 left at the newest end are moved.
  if (candidates.length === 0 && readLedger(files.ledger).atOldestEnd) return { written: 0, removed: 0, skipped };

  return await withLock(files.ledger, async () => {
    const ledger = readLedger(files.ledger);
    const done = new Set(mode === "automatic" ? ledger.flushed : []);
    const due = candidates.filter(({ run }) => !done.has(run));
    const backup = statOf(files.ledger) || statOf(files.backup) ? undefined : files.backup;
    const plan = await change(target, ledger, due, mode === "all", backup).catch((error) => {
      if (error instanceof UserError) throw error;
      throw new UserError(`cannot write ${target.path}: ${causeOf(error)}`);
    });
    // The ledger is written last. Otherwise, after a crash, it could list the user's entries as ours.
    writeLedger(files.ledger, plan.ledger);
    skipped.present += plan.present + candidates.length - due.length;
    skipped.crowded += plan.crowded;
    return { written: plan.written, removed: plan.removed, skipped, backup: backup && statOf(backup) && backup };
  });
}

async function change(
  target: Target,
  ledger: Ledger,
  candidates: Candidate[],
  pins: boolean,
  backup: string | undefined,
): Promise<Plan> {
  const { path, format } = target;
  const attempt = async (swap: Swap): Promise<Plan | undefined> => {
    const file = new HistoryFile(path);
    try {
      if (backup && file.bytes.length > 0) writeAtomic(backup, file.bytes);
      const plan = planFlush(target, file.bytes, ledger, candidates, pins);
      return !plan.content || await file.replace(plan.content, swap) ? plan : undefined;
    } finally {
      file.close();
    }
  };
  if (path === format.defaultPath()) makeDir(dirname(path));
  if (statOf(path)?.isFile === false) throw new Error("it is not a file");
  // Opening the file also fails if the user made it read-only, which a rename would not notice.
  openPrivate(path, { append: true, create: true }).close();
  for (let nth = 0; nth < ATTEMPTS; nth++) {
    const plan = await format.guard(path, attempt);
    if (plan) return plan;
  }
  throw new Error("a shell keeps rewriting it");
}
