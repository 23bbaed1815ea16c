// Lists the commits that sessions made. Their commands show the original ids, which amends and rebases may have
// changed.
import type { Repository } from "../core/repository.ts";
import type { SessionCommit } from "../store/usage.ts";
import { type GitCommit, GitHistory, hasSameOrigin } from "./git_history.ts";

/** A commit in its latest form. */
export interface ReportedCommit {
  /** The key of the session that made it. */
  session: string;
  /** The abbreviated id. Absent if neither the command's output nor git has it. */
  id?: string;
  /** Masked. */
  subject?: string;
  time: number;
}

type Listed = ReportedCommit & { inGit?: GitCommit };

/** Each of the commits once, however often it was amended or rebased. `made` is oldest first. */
export function distinctCommits(made: SessionCommit[], repository: Repository | undefined): ReportedCommit[] {
  const history = repository && made.length > 0 ? new GitHistory(repository, made) : undefined;
  const listed: Listed[] = [];
  for (const commit of made) {
    const found = history?.found.get(commit);
    if (history && !found && commit.isDoubtful) continue;
    const inGit = found && history!.latestForm(found);
    const { session, started: time, id, subject } = commit;
    const form = inGit ? { inGit, id: inGit.short, subject: inGit.subject } : { id, subject };
    const earlier = earlierForm(listed, commit, inGit);
    if (!earlier) listed.push({ session, time, ...form });
    else if (inGit || !earlier.inGit) Object.assign(earlier, form, { subject: form.subject ?? earlier.subject });
  }
  return listed.map(({ session, id, subject, time }) => ({ session, id, subject, time }));
}

/** The entry that already stands for this commit, if any. */
function earlierForm(listed: Listed[], { id, amends, session }: SessionCommit, inGit?: GitCommit): Listed | undefined {
  const same = listed.findLast((other) => {
    if (!inGit || !other.inGit) return id !== undefined && other.id === id;
    return other.inGit.sha === inGit.sha || isCopyOf(other.inGit, inGit) || (amends && isAmendOf(other.inGit, inGit));
  });
  if (same || !amends) return same;
  // If git cannot say what an amend replaced, assume that it was the session's previous commit.
  const last = listed.findLast((other) => other.session === session);
  return inGit && last?.inGit ? undefined : last;
}

/** Whether one commit is a copy of the other, as after a rebase or a cherry-pick. */
function isCopyOf(a: GitCommit, b: GitCommit): boolean {
  return hasSameOrigin(a, b) && a.subject === b.subject && a.parents !== b.sha && b.parents !== a.sha;
}

function isAmendOf(a: GitCommit, b: GitCommit): boolean {
  return a.parents === b.parents && (hasSameOrigin(a, b) || a.subject === b.subject);
}
