import { messageOf, UserError } from "../core/errors.ts";
import { linkTarget, readBytes, statOf, writeAtomic } from "../core/files.ts";
import { withLock } from "../core/lock.ts";
import { dataDir } from "../core/paths.ts";

/** One thing that setup or uninstall would do. */
export interface Change {
  what: string;
  apply(): void;
}

/** Where an agent's hooks are to be registered or, with `wanted` false, removed. */
export interface HookPlan {
  label: string;
  path: string;
  /** The shell command that runs our hook. */
  command: string;
  wanted: boolean;
}

/** A change to an agent's hooks. The remark is added to the sentence that announces it. */
export interface HookEdit {
  remark?: string;
  apply(): void;
}

/** A planner finds what must change in one place, and throws if that place cannot be understood. */
export type Planner = () => Change | undefined;

/** The changes, and a message for each place that has to be left alone. */
export function plan(planners: Planner[]): { changes: Change[]; errors: string[] } {
  const errors: string[] = [];
  const changes = planners.flatMap((planner) => {
    try {
      return planner() ?? [];
    } catch (error) {
      errors.push(messageOf(error));
      return [];
    }
  });
  // Several planners may refuse one file for the same reason.
  return { changes, errors: [...new Set(errors)] };
}

/** Plans each change afresh just before it, since the user may have taken a while to agree. Returns the failures. */
export function applyAll(planners: Planner[]): Promise<string[]> {
  return withLock(`${dataDir()}/setup`, () => plan(planners.map((planner) => () => void planner()?.apply())).errors);
}

export function hasBackup(path: string): boolean {
  return statOf(`${path}.bak`) !== undefined;
}

/** Replaces another program's file, keeping its mode and symlink. The first backup is never overwritten. */
export function replaceForeignFile(path: string, content: string | Uint8Array, backUp: boolean): void {
  const before = readBytes(path);
  const mode = statOf(path)?.mode ?? 0o600;
  if (!(mode & 0o200)) throw new UserError(`${linkTarget(path)} is read-only and was left alone`);
  if (before && backUp && !hasBackup(path)) writeAtomic(`${path}.bak`, before, mode & 0o777);
  writeAtomic(path, content, "keep");
}
