// A session's directory is where it began, unless that was renamed. Records only say where the agent's shell was.
import { unlessForbidden } from "../../core/errors.ts";
import { statOf } from "../../core/files.ts";
import { basename, dirname, isWithin } from "../../core/paths.ts";
import type { Reading } from "../source.ts";
import { folderNameOf, MAX_FOLDER_LENGTH } from "./file_names.ts";

/**
 * Sets the session's directory from a record's `cwd`. People who rename a project often rename its folder of
 * transcripts too, so a later `cwd` wins if only it fits that folder's name.
 */
export function followFolder({ facts, entry }: Reading, cwd: string | undefined): void {
  if (!cwd) return;
  facts.dir ??= cwd;
  const folder = basename(dirname(entry.path)).slice(0, MAX_FOLDER_LENGTH);
  const fits = (dir: string): boolean => folderNameOf(dir).slice(0, MAX_FOLDER_LENGTH) === folder;
  if (fits(cwd) && !fits(facts.dir)) facts.dir = cwd;
}

/** A session that was resumed in another directory belongs there once its own is gone. */
export function followResume({ facts }: Reading, cwd: string | undefined): void {
  const { dir } = facts;
  if (!cwd || !dir || isWithin(cwd, dir)) return;
  if (unlessForbidden(() => !statOf(dir) && statOf(cwd))) facts.dir = cwd;
}
