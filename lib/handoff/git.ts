import { UserError } from "../core/errors.ts";
import { readText, statOf, toBytes, toText } from "../core/files.ts";
import { isWithin } from "../core/paths.ts";
import { outputOf } from "../core/processes.ts";
import { findRepository, type Repository } from "../core/repository.ts";
import { clip, fingerprint } from "../core/text.ts";

export interface Branch {
  /** The name as used in file names: with dashes for slashes, and `detached` for no branch. */
  name: string;
  /** The name as people type it. */
  exact: string;
  /** The full ref, such as `refs/heads/main`. */
  ref: string;
}

export interface Commit {
  sha: string;
  short: string;
  subject: string;
  /** The author's time, which amends and rebases keep. */
  authored: number;
  /** For a reflog entry, these three say which ref was moved to this commit, when, and by which action. */
  reflog: string;
  moved: number;
  action: string;
}

export const DETACHED: Branch = { name: "detached", exact: "detached", ref: "HEAD" };
const HEADS = "refs/heads/";
/** Leaves room for a log's number and date within a file name's 255 bytes. */
const BRANCH_BYTES = 200;

/** Runs a git command that must succeed. */
export function runGit(dir: string, ...args: string[]): string {
  const { success, stdout, stderr } = new Deno.Command("git", { args, cwd: dir, stdin: "null" }).outputSync();
  if (!success) throw new UserError(`git ${args[0]} failed in ${dir}: ${toText(stderr).trim()}`);
  return toText(stdout);
}

/** What git prints, without the final newline, or undefined if it fails. */
export function askGit(dir: string, ...args: string[]): string | undefined {
  return outputOf("git", args, dir)?.replace(/\n$/, "");
}

export function branchNamed(name: string): Branch {
  const dashed = name.normalize().replace(/[/\\<>:"|\s]/g, "-");
  const fits = toBytes(dashed).length <= BRANCH_BYTES;
  const short = fits ? dashed : `${clip(dashed, 60)}-${fingerprint(dashed).toString(36)}`;
  return { name: short, exact: name.normalize(), ref: HEADS + name };
}

/** The branch that is checked out, or that is being rebased. */
export function currentBranch({ root, gitDir }: Repository): Branch {
  const [head, ...rebased] = ["HEAD", "rebase-merge/head-name", "rebase-apply/head-name"]
    .map((file) => readText(`${gitDir}/${file}`)?.replace(/^ref: |\r?\n$/g, ""));
  // With the reftable format the file is only a placeholder.
  const actual = head === `${HEADS}.invalid` ? askGit(root, "symbolic-ref", "-q", "HEAD") : head;
  const ref = [actual, ...rebased].find((name) => name?.startsWith(HEADS));
  return ref ? branchNamed(ref.slice(HEADS.length)) : DETACHED;
}

export function tipOf({ root }: Repository, ref: string): string | undefined {
  return askGit(root, "rev-parse", "-q", "--verify", ref);
}

/** What `git log` lists for these arguments, newest first. */
export function commitsOf({ root }: Repository, ...selection: string[]): Commit[] {
  const format = ["-z", "--format=%H%n%h%n%at%n%gD%n%gs%n%s", "--date=unix", "--encoding=UTF-8", "--no-show-signature"];
  return (askGit(root, "log", ...format, ...selection, "--") ?? "").split("\0").filter(Boolean).map((record) => {
    const [sha, short, authored, selector, action, subject = ""] = record.split("\n");
    const [reflog, moved = authored] = selector.slice(0, -1).split("@{");
    return { sha, short, subject, reflog, action, authored: Number(authored) * 1000, moved: Number(moved) * 1000 };
  });
}

/** Either id may be abbreviated. */
export function isSameCommit(a: string, b: string): boolean {
  return a.startsWith(b) || b.startsWith(a);
}

export function filesOfCommit({ root }: Repository, sha: string): string[] {
  const names = askGit(root, "diff-tree", "-r", "-z", "--root", "--no-commit-id", "--name-only", sha, "--");
  return names?.split("\0").filter(Boolean) ?? [];
}

/** The worktree that `folder` lies in, unless it lies in none or among git's own files. */
export function worktreeAround(folder: string): Repository | undefined {
  const owner = findRepository(folder);
  return owner && !isWithin(folder, owner.commonDir) ? owner : undefined;
}

/** Returns a function that says whether git tracks a name in `folder`. It ignores case, and works in submodules too. */
export function trackedIn(folder: string): (name: string) => boolean {
  const owner = statOf(folder) && worktreeAround(folder);
  if (!owner) return () => false;
  // Git is not run in the folder itself: a clone could have made that look like a repository with a harmful config.
  const listed = runGit(owner.root, "ls-files", "-z", "--", `:(icase,literal)${folder.slice(owner.root.length + 1)}`);
  const comparable = (name: string): string => name.normalize().toLowerCase();
  const names = new Set(listed.split("\0").map((path) => comparable(path.slice(path.lastIndexOf("/") + 1))));
  return (name) => names.has(comparable(name));
}
