import type { Repository } from "../core/repository.ts";
import { maskSecrets } from "../core/secrets/mask.ts";
import { DAY } from "../core/time.ts";
import { askGit, isSameCommit } from "../handoff/git.ts";
import type { SessionCommit } from "../store/usage.ts";

export interface GitCommit {
  sha: string;
  short: string;
  parents: string;
  /** Amends and rebases keep the author and this time. */
  authored: number;
  author: string;
  committed: number;
  /** Masked. */
  subject: string;
}

/** Git rounds its times down to the second. */
const SLACK = 1000;
const AT_ONCE = 10_000;
/** A command line holds this many ids on any system. */
const IDS_AT_ONCE = 500;

export function hasSameOrigin(a: GitCommit, b: GitCommit): boolean {
  return a.authored === b.authored && a.author === b.author;
}

/** Git's history from the time of some sessions' commits. It matches each of those commits to one in git. */
export class GitHistory {
  /** The commit that each command made, as it was then. */
  readonly found = new Map<SessionCommit, GitCommit>();
  /** The commits that a branch, tag or worktree still leads to, newest first. */
  readonly #current: GitCommit[];
  /** Those, and the commits that can be reached only through a reflog or by their id. */
  readonly #all: GitCommit[];
  readonly #claimed = new Set<string>();

  constructor(private readonly repository: Repository, made: SessionCommit[]) {
    const since = `--max-age=${Math.max(0, Math.floor((made[0].started - DAY) / 1000))}`;
    const ids = made.flatMap(({ id }) => id ?? []);
    this.#current = this.#log("--exclude=refs/stash", "--all", since);
    const replaced = ids.length < made.length ? this.#log("--reflog", since, "--not", "--all") : [];
    this.#all = [...this.#current, ...replaced];
    const missing = ids.filter((id) => !this.#byId({ id }));
    for (let at = 0; at < missing.length; at += IDS_AT_ONCE) {
      this.#all.push(...this.#log("--no-walk", "--ignore-missing", ...missing.slice(at, at + IDS_AT_ONCE)));
    }
    // The most reliable search runs first, so that a weaker one cannot claim another command's commit.
    for (const search of [this.#byId, this.#bySubject, this.#byTime]) {
      for (const commit of made.filter((commit) => !this.found.has(commit))) {
        const found = search.call(this, commit);
        if (!found) continue;
        this.found.set(commit, found);
        this.#claimed.add(found.sha);
      }
    }
  }

  #byId({ id }: Pick<SessionCommit, "id">): GitCommit | undefined {
    return id ? this.#all.find(({ sha }) => isSameCommit(sha, id)) : undefined;
  }

  #bySubject({ subject, started }: SessionCommit): GitCommit | undefined {
    const distance = ({ committed, authored }: GitCommit): number =>
      Math.min(Math.abs(committed - started), Math.abs(authored - started));
    return this.#all.filter((commit) => commit.subject === subject && !this.#claimed.has(commit.sha))
      .sort((a, b) => distance(a) - distance(b)).find((commit) => distance(commit) < DAY);
  }

  /** The only commit made just after the command started, or else the only one made while it ran. */
  #byTime({ id, subject, amends, started, ended }: SessionCommit): GitCommit | undefined {
    if (id || subject) return undefined;
    const later = this.#all.filter(({ sha, committed }) =>
      committed > started - SLACK && (amends || !this.#claimed.has(sha))
    );
    return [started + AT_ONCE, ended ?? started].map((end) => later.filter(({ committed }) => committed <= end))
      .find(({ length }) => length === 1)?.[0];
  }

  /** The commit that has replaced this one. If there is none, as after a squash merge, the commit itself. */
  latestForm(commit: GitCommit): GitCommit {
    if (this.#current.some(({ sha }) => sha === commit.sha)) return commit;
    const kin = this.#current.filter((other) => hasSameOrigin(commit, other));
    // A script makes several commits in one second, so a changed subject is trusted only if there is no doubt.
    const isAlone = kin.length === 1 && kin[0].committed > commit.committed;
    return kin.find(({ subject }) => subject === commit.subject) ??
      kin.find(({ parents }) => parents === commit.parents) ?? (isAlone ? kin[0] : commit);
  }

  #log(...selection: string[]): GitCommit[] {
    const format = ["-z", "--format=%H%n%h%n%P%n%at%n%ae%n%ct%n%s", "--encoding=UTF-8", "--no-show-signature"];
    const listing = askGit(this.repository.root, "log", ...format, ...selection, "--") ?? "";
    return listing.split("\0").filter(Boolean).map((record) => {
      const [sha, short, parents, authored, author, committed, subject = ""] = record.split("\n");
      return {
        sha,
        short,
        parents,
        author,
        subject: maskSecrets(subject),
        authored: Number(authored) * 1000,
        committed: Number(committed) * 1000,
      };
    });
  }
}
