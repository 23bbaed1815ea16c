// The flags of `xl` that choose sessions by what they left behind.
import { UsageError, UserError } from "../core/errors.ts";
import { absolute, basename, dirname, join, realPath, workingDir } from "../core/paths.ts";
import { findProgram, outputOf } from "../core/processes.ts";
import { findRepository, worktreesOf } from "../core/repository.ts";
import type { Index } from "../index/db/database.ts";
import { type Commit, sessionsThatCommitted, sessionsThatEdited } from "../index/query/authorship.ts";
import { listSessions } from "../index/query/sessions.ts";
import type { Filter } from "../index/query/where.ts";
import { isInterrupted } from "../store/open_sessions.ts";
import type { Args } from "./args.ts";
import { dirsHere } from "./filters.ts";

/** Gives the ids that pass the filter and `--file`, `--commit` and `--interrupted`. */
export function narrowing(args: Args): (index: Index, filter: Filter) => string[] {
  const [file, revision] = [args.text("file"), args.text("commit")];
  if (file === "" || revision === "") throw new UsageError(`--${file === "" ? "file" : "commit"} needs a value`);
  const paths = file && namesOfFile(absolute(file));
  const commits = revision && commitsNamed(revision);
  return (index, filter) => {
    let { ids } = filter;
    const keep = (found: string[]): string[] => ids = ids?.filter((id) => found.includes(id)) ?? found;
    if (paths) keep(sessionsThatEdited(index, paths));
    if (commits) keep(sessionsThatCommitted(index, commits, dirsHere()));
    if (args.has("interrupted")) keep(listSessions(index, filter).filter(isInterrupted).map(({ id }) => id));
    return ids ?? [];
  };
}

/** Resolves the symlinks in a path whose end may no longer exist. */
function resolved(path: string): string {
  return dirname(path) === path ? path : realPath(join(resolved(dirname(path)), basename(path)));
}

/** Every path under which an agent may have edited the file: through symlinks, and in the other worktrees. */
function namesOfFile(path: string): string[] {
  const real = resolved(path);
  const repository = findRepository(real);
  const twins = repository ? worktreesOf(repository).map((root) => root + real.slice(repository.root.length)) : [];
  return [...new Set([path, real, ...twins].flatMap((name) => [name, name.normalize("NFC"), name.normalize("NFD")]))];
}

function commitsNamed(revision: string): Commit[] {
  const format = ["--no-walk", "--no-show-signature", "--no-notes", "--format=%H %at %s"];
  const log = outputOf("git", ["log", ...format, "--end-of-options", revision, "--"], workingDir());
  if (log !== undefined) {
    return Array.from(log.matchAll(/^([0-9a-f]{40,}) (\d+) (.*)/gm), ([, id, seconds, subject]) => {
      return { id, time: Number(seconds) * 1000, subject };
    });
  }
  // Sessions remember the ids of commits that are elsewhere, or gone.
  if (/^[0-9a-f]{7,64}$/i.test(revision)) return [{ id: revision.toLowerCase() }];
  const cause = !findProgram("git")
    ? "git is not installed"
    : findRepository(workingDir())
    ? "git knows no such commit here"
    : "this is not a git repository";
  throw new UserError(`cannot look up "${revision}": ${cause}; a commit's id of 7 or more digits works anywhere`);
}
