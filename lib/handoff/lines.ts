// Follows branches through time. Git knows a branch only by its present name, but the reflog survives a rename and is
// removed with the branch, so it tells a renamed branch from a new one.
import { statOf } from "../core/files.ts";
import { basename } from "../core/paths.ts";
import type { Repository } from "../core/repository.ts";
import { fingerprint } from "../core/text.ts";
import { DAY } from "../core/time.ts";
import {
  askGit,
  type Branch,
  branchNamed,
  type Commit,
  commitsOf,
  currentBranch,
  DETACHED,
  isSameCommit,
  tipOf,
} from "./git.ts";

/** Where a log or a stub was written. Those of 1.0 and of the earlier tool have no `gitBranch` or `branchId`. */
export interface Place {
  /** The branch's name as used in file names. */
  branch: string;
  gitBranch?: string;
  branchId?: string;
  /** The commit that carries the work: a branch that has this commit inherits what was written. */
  anchor?: string;
  time?: number;
  /** The branch's commit when a log was written. */
  head?: string;
}

export const MAKES_COMMIT: RegExp = /^(?:commit|cherry-pick|revert|am)\b|: Merge made by/;

const REFLOG_ENTRIES = 500;
const ALL_REFLOG_ENTRIES = 10_000;
const BRANCHES_READ = 500;
const COMMITS_READ = 2000;
/** After this, git may have dropped a rewritten commit from the reflog. */
const REFLOG_MEMORY = 30 * DAY;
const RENAMED = /^Branch: renamed refs\/heads\/(\S+) to /;
const BEGUN =
  /^branch: (?:Created from|Reset to) (?:refs\/(?:heads|remotes)\/)?(.+)|^Branch: copied refs\/heads\/(\S+)/;

/** A line of work: one branch from its creation to its deletion, under each name that it has had. */
export class Line {
  /** Stays the same through renames, and differs from the id of an earlier branch with the same name. */
  readonly id: string;
  /** The reflog since the branch was created, newest first. */
  readonly moves: Commit[];
  /** The names, newest first, each with the time until which it held. */
  readonly names: { branch: Branch; until: number }[];
  /** It is a main branch that others grow from, so every commit that it has pointed to counts as its own. */
  readonly isTrunk: boolean;
  /** When it was created and from what, if the reflog still tells. */
  readonly start?: { time: number; from: string };
  /** It may continue an earlier branch of the same name, as when it was checked out from a remote again. */
  readonly #mayContinue: boolean;
  #commits?: string[];

  constructor(readonly repository: Repository, readonly branch: Branch, reflog: Commit[]) {
    const isDetached = branch.ref === DETACHED.ref;
    const isUpstream = (name: string): boolean => name.endsWith(`/${branch.exact}`);
    const sourceOf = ({ action }: Commit): string | undefined => BEGUN.exec(action)?.slice(1).find(Boolean);
    const begins = (move: Commit, at: number): boolean => {
      if (isDetached) return move.action.startsWith("checkout:");
      const source = sourceOf(move);
      const isRefresh = move.action.includes("Reset to") &&
        (isUpstream(source ?? "") || reflog[at + 1]?.sha === move.sha);
      return source !== undefined && !isRefresh;
    };
    this.isTrunk = !isDetached &&
      (isTrunkName(branch.exact) || /^(?:clone|commit \(initial\))/.test(reflog.at(-1)?.action ?? ""));
    const first = this.isTrunk ? undefined : reflog.find(begins);
    this.moves = first ? reflog.slice(0, reflog.indexOf(first) + 1) : reflog;
    const renames = this.moves.flatMap(({ action, moved }) => {
      const name = RENAMED.exec(action)?.[1];
      return name && !isDetached ? { branch: branchNamed(name), until: moved + 1000 } : [];
    });
    this.names = [{ branch, until: Infinity }, ...renames];
    if (first && !isDetached) this.start = { time: this.#exactly(first.moved), from: sourceOf(first)! };
    this.#mayContinue = !isDetached && (!first || first.action.includes("Reset to") || isUpstream(sourceOf(first)!));
    const marks = isDetached
      ? [basename(repository.gitDir), this.moves.at(-1)?.sha]
      : [this.names.at(-1)!.branch.exact, first?.moved, first?.sha];
    this.id = fingerprint(String(marks)).toString(36);
  }

  /** Whether something was written on this line. */
  owns({ branch, gitBranch, branchId, anchor, head, time = 0 }: Place): boolean {
    const held = this.names.filter(({ until }) => time < until).map((name) => name.branch);
    if (!branchId) return held.some(({ name }) => name === branch) && this.#mayHaveBeenAt(head, time);
    if (branchId === this.id && this.branch.ref === DETACHED.ref) return true;
    if (branchId === this.id && this.start) {
      // A commit's time is in whole seconds, so it can seem older than its branch. The reflog settles that, unless a
      // rebase has replaced the commit.
      const isRebased = anchor !== undefined && this.moves.some(({ action }) => action.includes("(finish)"));
      return time >= this.start.time || this.#hasHad(anchor) || isRebased;
    }
    if (!this.#mayContinue) return false;
    if (branchId !== this.id && !held.some(({ exact }) => exact === (gitBranch ?? branch))) return false;
    if (this.isTrunk) return true;
    if (this.start) return this.#hasHad(anchor) || this.#contains(anchor);
    // The branch's start is unknown, so assume that this is its work unless it lacks the commit.
    return !anchor || time < Date.now() - REFLOG_MEMORY || this.#hasHad(anchor) || this.#contains(anchor) ||
      this.#commits?.length === 0;
  }

  get isCheckedOut(): boolean {
    return currentBranch(this.repository).ref === this.branch.ref;
  }

  /** The commits that were made on this line, newest first. Those that it started from or pulled are left out. */
  get made(): Commit[] {
    const isRebased = ({ action, sha }: Commit): boolean => action.includes("(finish)") && !action.endsWith(sha);
    return this.moves.filter((move) => this.isTrunk || MAKES_COMMIT.test(move.action) || isRebased(move));
  }

  /** What to record with something that is written now. */
  place(): Place {
    return { branch: this.branch.name, gitBranch: this.branch.exact, branchId: this.id, anchor: this.#anchor() };
  }

  #anchor(): string | undefined {
    const tip = tipOf(this.repository, this.branch.ref);
    const made = this.made[0]?.sha;
    if (!tip || this.isTrunk || tip === made) return tip ?? made;
    const listing = ["for-each-ref", `--contains=${tip}`, "--format=%(refname)", "refs/heads", "refs/remotes"];
    const holders = askGit(this.repository.root, ...listing)?.split("\n").filter(Boolean);
    return holders?.every((ref) => ref.replace(/^refs\/remotes\/[^/]+/, "refs/heads") === this.branch.ref) ? tip : made;
  }

  /**
   * Whether the branch may have pointed to `head`. This tells `feature/chat` from `feature-chat` in older logs, whose
   * file names are the same for both.
   */
  #mayHaveBeenAt(head: string | undefined, time: number): boolean {
    if (!head || /^0+$/.test(head) || !this.start || this.#mayContinue) return true;
    const mayBeForgotten = time >= this.start.time && time < Date.now() - REFLOG_MEMORY;
    return mayBeForgotten || this.#hasHad(head) || this.#contains(head);
  }

  #hasHad(commit: string | undefined): boolean {
    return commit !== undefined && this.moves.some(({ sha }) => isSameCommit(sha, commit));
  }

  #contains(commit: string | undefined): boolean {
    if (!commit) return false;
    const listing = ["rev-list", `-${COMMITS_READ}`, this.branch.ref, "--"];
    this.#commits ??= askGit(this.repository.root, ...listing)?.split("\n") ?? [];
    return this.#commits.some((sha) => isSameCommit(sha, commit));
  }

  /**
   * Refines the reflog's creation time, which is in whole seconds. A script can delete and recreate a branch within
   * one.
   */
  #exactly(created: number): number {
    const born = statOf(`${this.repository.commonDir}/logs/${this.branch.ref}`)?.birthtime?.getTime() ?? 0;
    // A committer date that was set by hand can be in the future.
    return Math.abs(born - created) < 2000 ? born : Math.min(created, born || created);
  }
}

export function isTrunkName(name: string): boolean {
  return ["main", "master", "trunk", "develop"].includes(name);
}

export function lineOf(repository: Repository, branch: Branch): Line {
  return new Line(repository, branch, commitsOf(repository, "--walk-reflogs", `-${REFLOG_ENTRIES}`, branch.ref));
}

/** The lines of all local branches. */
export function allLines(repository: Repository): Line[] {
  const listing = ["--sort=-committerdate", `--count=${BRANCHES_READ}`, "--format=%(refname:lstrip=2)", "refs/heads"];
  const branches = askGit(repository.root, "for-each-ref", ...listing)?.split("\n").filter(Boolean).map(branchNamed);
  if (!branches?.length) return [];
  const moves = commitsOf(repository, "--walk-reflogs", `-${ALL_REFLOG_ENTRIES}`, ...branches.map(({ ref }) => ref));
  const reflogs = Map.groupBy(moves, ({ reflog }) => reflog);
  return branches.map((branch) =>
    new Line(repository, branch, reflogs.get(branch.ref)?.slice(0, REFLOG_ENTRIES) ?? [])
  );
}

/** The line that had this name at `time`, or else the last one that had it. It may be renamed or deleted by now. */
export function lineNamed(repository: Repository, name: string, time: number = Infinity): Line {
  const named = name === DETACHED.ref ? DETACHED : branchNamed(name.replace(/^refs\/heads\//, ""));
  const lines = allLines(repository);
  const holders = lines.flatMap((line) =>
    line.names.filter(({ branch }) => branch.exact === named.exact).map(({ until }) => ({ line, until }))
  ).sort((a, b) => a.until - b.until);
  return (holders.find(({ until }) => time < until) ?? holders.at(-1))?.line ?? lineOf(repository, named);
}
