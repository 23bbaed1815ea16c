// The flags of `xl` that choose sessions by their edits, their commits, or how they ended.
import { UsageError, UserError } from "../core/errors.ts";
import { absolute, basename, dirname, join, realPath, workingDir } from "../core/paths.ts";
import { findProgram, outputOf } from "../core/processes.ts";
import { findRepository } from "../core/repository.ts";
import { sessionKey } from "../core/session.ts";
import { OpenSessions } from "../store/open_sessions.ts";
import { Repositories } from "../store/repositories.ts";
import type { Store } from "../store/store.ts";
import type { Commit, Filter } from "../store/types.ts";
import type { Args } from "./args.ts";
import { dirsHere } from "./filters/here.ts";

/** The keys of the sessions that pass the filter and `--file`, `--commit` and `--interrupted`. */
export async function tracedSessions(args: Args, store: Store, filter: Filter): Promise<string[]> {
  const [file, revision] = [args.text("file"), args.text("commit")];
  if (file === "" || revision === "") throw new UsageError(`--${file === "" ? "file" : "commit"} needs a value`);
  let { keys } = filter;
  const keep = (found: string[]): string[] => keys = keys?.filter((key) => found.includes(key)) ?? found;
  if (file) keep(await store.part(Repositories).editorsOf(await namesOfFile(store, absolute(file))));
  if (revision) keep(await store.part(Repositories).makersOf(commitsNamed(revision), await dirsHere(store)));
  if (args.has("interrupted")) {
    keep(
      (await store.sessions(filter)).filter((session) => store.part(OpenSessions).isInterrupted(session)).map(
        sessionKey,
      ),
    );
  }
  return keys ?? [];
}

/** Resolves the symlinks in a path whose end may no longer exist. */
function resolved(path: string): string {
  return dirname(path) === path ? path : realPath(join(resolved(dirname(path)), basename(path)));
}

/** Every path under which an agent may have edited the file: through symlinks, and in the other worktrees. */
async function namesOfFile(store: Store, path: string): Promise<string[]> {
  const real = resolved(path);
  const repository = findRepository(real);
  const roots = repository ? await store.part(Repositories).worktreesOf(repository) : [];
  const twins = roots.map((root) => root + real.slice(repository!.root.length));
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
  // Git does not know the id, but a session may still have recorded it: the commit may be gone or in another
  // repository.
  if (/^[0-9a-f]{7,64}$/i.test(revision)) return [{ id: revision.toLowerCase() }];
  const inGit = findRepository(workingDir()) ? "git knows no such commit here" : "this is not a git repository";
  const cause = findProgram("git") ? inGit : "git is not installed";
  throw new UserError(`cannot look up "${revision}": ${cause}; a commit's id of 7 or more digits works anywhere`);
}
