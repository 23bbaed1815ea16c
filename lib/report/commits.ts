// A session's commands name commits as they were then. Amends and rebases have changed many of them since.
import type { Repository } from "../core/repository.ts";
import { maskSecrets } from "../core/secrets/mask.ts";
import { DAY, HOUR } from "../core/time.ts";
import { askGit, isSameCommit } from "../handoff/git.ts";
import type { SessionCommit } from "../store/usage.ts";

/** A commit in its latest form. */
export interface ReportedCommit {
  /** The key of the session that made it. */
  session: string;
  /** Abbreviated. Absent if neither the command nor git tells it. */
  id?: string;
  /** Masked. */
  subject?: string;
  time: number;
}

interface GitCommit {
  sha: string;
  short: string;
  parents: string;
  /** Amends and rebases keep the author and this time. */
  authored: number;
  author: string;
  committed: number;
  subject: string;
}

/** Git rounds its times down to the second. */
const SLACK = 1000;
/** A command line holds this many ids on any system. */
const IDS_AT_ONCE = 500;

/** Each of the commits once, however often it was amended or rebased. `made` is oldest first. */
export function distinctCommits(made: SessionCommit[], repository: Repository | undefined): ReportedCommit[] {
  const history = repository && made.length > 0 ? new History(repository, made) : undefined;
  const listed: (ReportedCommit & { found?: GitCommit })[] = [];
  for (const commit of made) {
    const found = history?.find(commit);
    const latest = found && history!.latestForm(found);
    const now = {
      found: latest,
      id: latest?.short ?? commit.id,
      subject: latest ? maskSecrets(latest.subject) : commit.subject,
    };
    const earlier = listed.findLast((other) =>
      latest && other.found
        ? other.found.sha === latest.sha || isCopyOf(other.found, latest) ||
          (commit.amends && isAmendOf(other.found, latest))
        : other.id && other.id === now.id
    ) ?? (commit.amends ? lastUnknown(listed, commit.session, Boolean(latest)) : undefined);
    if (!earlier) {
      listed.push({ ...now, session: commit.session, time: commit.started });
    } else if (latest || !earlier.found) {
      Object.assign(earlier, now, { subject: now.subject ?? earlier.subject });
    }
  }
  return listed.map(({ session, id, subject, time }) => ({ session, id, subject, time }));
}

/** Where git cannot say what an amend replaced, it is the session's commit before it. */
function lastUnknown<Listed extends { session: string; found?: GitCommit }>(
  listed: Listed[],
  session: string,
  isAmendKnown: boolean,
): Listed | undefined {
  const last = listed.findLast((other) => other.session === session);
  return isAmendKnown && last?.found ? undefined : last;
}

function hasSameOrigin(a: GitCommit, b: GitCommit): boolean {
  return a.authored === b.authored && a.author === b.author;
}

/** As after a rebase or a cherry-pick. */
function isCopyOf(a: GitCommit, b: GitCommit): boolean {
  return hasSameOrigin(a, b) && a.subject === b.subject && a.parents !== b.sha && b.parents !== a.sha;
}

function isAmendOf(a: GitCommit, b: GitCommit): boolean {
  return a.parents === b.parents && (hasSameOrigin(a, b) || a.subject === b.subject);
}

/** What git has of the time in which some commits were made. */
class History {
  /** What branches, tags and worktrees still lead to, newest first. */
  readonly #current: GitCommit[];
  /** Also what only a reflog or an id leads to. */
  readonly #all: GitCommit[];
  readonly #claimed = new Set<string>();

  constructor(private readonly repository: Repository, made: SessionCommit[]) {
    const since = `--max-age=${Math.max(0, Math.floor((made[0].started - DAY) / 1000))}`;
    const ids = made.flatMap(({ id }) => id ?? []);
    this.#current = this.#log("--exclude=refs/stash", "--all", since);
    this.#all = [...this.#current, ...ids.length < made.length ? this.#log("--reflog", since, "--not", "--all") : []];
    const missing = ids.filter((id) => !this.#withId(id));
    for (let at = 0; at < missing.length; at += IDS_AT_ONCE) {
      this.#all.push(...this.#log("--no-walk", "--ignore-missing", ...missing.slice(at, at + IDS_AT_ONCE)));
    }
    for (const id of ids) this.#claimed.add(this.#withId(id)?.sha ?? "");
  }

  /** The commit that the command made. One with no id is known by its subject and time, and is given only once. */
  find({ id, subject, started, ended }: SessionCommit): GitCommit | undefined {
    const byId = id ? this.#withId(id) : undefined;
    if (byId) return byId;
    const later = this.#all.filter(({ sha, committed }) => committed > started - SLACK && !this.#claimed.has(sha))
      .reverse().sort((a, b) => a.committed - b.committed);
    const during = later.filter(({ committed }) => committed <= (ended ?? started + HOUR));
    const isNamed = (commit: GitCommit): boolean => maskSecrets(commit.subject) === subject;
    const isOwnRebased = (commit: GitCommit): boolean =>
      commit.authored <= (ended ?? started + HOUR) && isNamed(commit);
    const found = subject
      ? during.find(isNamed) ?? later.find(isOwnRebased)
      : !id && during.length === 1
      ? during[0]
      : undefined;
    if (found) this.#claimed.add(found.sha);
    return found;
  }

  /** The commit that has taken this one's place. A squash merge or a deleted branch leaves none. */
  latestForm(commit: GitCommit): GitCommit {
    if (this.#current.some(({ sha }) => sha === commit.sha)) return commit;
    const kin = this.#current.filter((other) => hasSameOrigin(commit, other));
    // A script makes several commits in one second, so a changed subject is trusted only if there is no doubt.
    const isAlone = kin.length === 1 && kin[0].committed > commit.committed;
    return kin.find(({ subject }) => subject === commit.subject) ??
      kin.find(({ parents }) => parents === commit.parents) ?? (isAlone ? kin[0] : commit);
  }

  #withId(id: string): GitCommit | undefined {
    return this.#all.find(({ sha }) => isSameCommit(sha, id));
  }

  #log(...selection: string[]): GitCommit[] {
    const format = ["-z", "--format=%H%n%h%n%P%n%at%n%ae%n%ct%n%s", "--encoding=UTF-8", "--no-show-signature"];
    const listing = askGit(this.repository.root, "log", ...format, ...selection, "--") ?? "";
    return listing.split("\0").filter(Boolean).map((record) => {
      const [sha, short, parents, authored, author, committed, subject = ""] = record.split("\n");
      return { sha, short, parents, author, subject, authored: +authored * 1000, committed: +committed * 1000 };
    });
  }
}
