// Finds which entries of other branches a branch inherits, because it grew from them or they were merged into it.
import { listOf } from "../core/front_matter.ts";
import type { Repository } from "../core/repository.ts";
import { askGit, type Commit, commitsOf, isSameCommit } from "./git.ts";
import type { Line } from "./lines.ts";
import { rewrittenInto } from "./rewritten.ts";
import type { Entry, Work } from "./work.ts";

/**
 * A log's field that lists logs merged in a way that git will forget, such as a squash. A branch that inherits the log
 * inherits those too.
 */
export const MERGED_FIELD: string = "merged_logs";

const COMMITS_READ = 2000;
/** The shortest abbreviation of a commit id that git uses by default. */
const SHORT_ID = 7;
const LINES_COMPARED = 20;
const MERGE_SUBJECT =
  /^Merge (?:branch '(\S+)'|remote-tracking branch '[^/]+\/(\S+)'|pull request #\d+ from [^/]+\/(\S+))/;

export interface Ancestry {
  entries: Set<Entry>;
  /** What a new log should have in `MERGED_FIELD`. */
  mergedLogs: string[];
}

/** The entries that the line `own` can see: those of `ownWork`, and those of `others` that are in its history. */
export function ancestryOf(own: Line, others: Work[], ownWork: Work): Ancestry {
  const entries = new Set(ownWork.entries);
  if (others.length === 0) return { entries, mergedLogs: [] };
  const history = commitsOf(own.repository, `-${COMMITS_READ}`, own.branch.ref);
  const had = new Set(history.map(({ sha }) => sha.slice(0, SHORT_ID)));
  const has = (commit?: string): boolean => commit !== undefined && had.has(commit.slice(0, SHORT_ID));
  const add = (commits: string[]): void => commits.forEach((commit) => had.add(commit.slice(0, SHORT_ID)));
  if (history.length === COMMITS_READ) add(olderAncestors(own, others.flatMap(anchorsOf).filter((id) => !has(id))));

  const parent = others.some(({ entries }) => entries.some(({ anchor }) => !anchor)) ? parentOf(own) : undefined;
  const follow = (work: Work): void => reached(work, has).forEach((entry) => entries.add(entry));
  for (const work of others) {
    follow(work);
    if (!work.line?.names.some(({ branch }) => branch.exact === parent)) continue;
    for (const entry of work.entries) if (!entry.anchor && entry.time <= own.start!.time) entries.add(entry);
  }
  followMergedLogs([ownWork, ...others], entries);

  const lacking = others.filter((work) => !work.line?.isTrunk && work.entries.some((entry) => !entries.has(entry)));
  const latest = (work: Work): number => Math.max(work.entries.at(-1)!.time, work.line?.made[0]?.moved ?? 0);
  const compared = lacking.sort((a, b) => latest(b) - latest(a)).slice(0, LINES_COMPARED);
  const certain = new Set(entries);
  add(rewrittenInto(own, history, compared.map((work) => commitsMadeOn(work).filter((id) => !has(id)))));
  compared.forEach(follow);
  for (const entry of mergedByName(lacking, others, history)) entries.add(entry);
  const mergedLogs = others.flatMap((work) => {
    const last = work.entries.findLast((entry) => entry.log && entries.has(entry));
    return last && !certain.has(last) ? last.log!.name : [];
  });
  followMergedLogs([ownWork, ...others], entries);
  return { entries, mergedLogs };
}

function anchorsOf({ entries }: Work): string[] {
  return entries.flatMap(({ anchor }) => anchor ?? []);
}

/** Newest first, as far as that is known. */
function commitsMadeOn(work: Work): string[] {
  return [...new Set([...work.line?.made.map(({ sha }) => sha) ?? [], ...anchorsOf(work).reverse()])];
}

/** The entries of a work that a branch inherits. If it `has` a commit, it inherits all that was written up to then. */
function reached({ entries, line }: Work, has: (commit?: string) => boolean): Entry[] {
  const made = line?.made ?? [];
  const newest = made.findIndex(({ sha }) => has(sha));
  const until = Math.max(made[newest]?.moved ?? 0, ...entries.map(({ anchor, time }) => has(anchor) ? time : 0));
  return entries.filter(({ anchor, time }) => {
    // Git's times are whole seconds, so the reflog's order decides where it can.
    if (!anchor) return until > 0 && (time < until + 1000 || line?.isTrunk);
    if (has(anchor)) return true;
    const place = made.findLastIndex(({ sha }) => isSameCommit(sha, anchor));
    return place >= 0 && newest >= 0 ? newest < place : time < until;
  });
}

/** Those of the commits that are in the branch's history, however far back. */
function olderAncestors({ repository: { root }, branch }: Line, commits: string[]): string[] {
  const ids = [...new Set(commits.map((id) => id.slice(0, 12)))];
  const list = (...selection: string[]): string[] =>
    askGit(root, "rev-list", "--ignore-missing", ...selection, "--")?.split("\n") ?? [];
  if (ids.length === 0) return [];
  const lacking = new Set(list(...ids, `^${branch.ref}`));
  return list("--no-walk", ...ids).filter((sha) => !lacking.has(sha));
}

/** The branch that this one was created from. After `git switch -c`, its reflog says only "HEAD", so HEAD's is read. */
function parentOf({ repository, start, names }: Line): string | undefined {
  if (start?.from !== "HEAD") return start?.from;
  const name = names.at(-1)!.branch.exact;
  return checkouts(repository).findLast(({ to, moved }) => to === name && moved + 1000 > start.time)?.from;
}

function checkouts(repository: Repository): { from: string; to: string; moved: number }[] {
  return commitsOf(repository, "--walk-reflogs", "--grep-reflog=^checkout:", "-200", "HEAD").map(
    ({ action, moved }) => {
      const [from, , to] = action.split(" ").slice(-3);
      return { from, to, moved };
    },
  );
}

/** Finds the entries of deleted branches that recorded no commits, by the branch's name in the subject of a merge. */
function mergedByName(lacking: Work[], all: Work[], history: Commit[]): Entry[] {
  const untraced = lacking.filter((work) => !work.line && anchorsOf(work).length === 0);
  if (untraced.length === 0) return [];
  return history.flatMap(({ subject, authored }) => {
    const name = MERGE_SUBJECT.exec(subject)?.slice(1).find(Boolean);
    if (!name) return [];
    const before = (work: Work): Entry[] => work.entries.filter(({ time }) => time < authored + 1000);
    const [merged] = all.filter((work) => work.name === name && before(work).length > 0)
      .sort((a, b) => b.entries[0].time - a.entries[0].time);
    return untraced.includes(merged) ? before(merged) : [];
  });
}

function followMergedLogs(works: Work[], entries: Set<Entry>): void {
  const workOfLog = new Map(works.flatMap((work) => work.logs.map(({ name }) => [name, work])));
  // A loop over a set also visits the entries that are added during it.
  for (const { log } of entries) {
    for (const name of listOf(log?.fields.get(MERGED_FIELD))) {
      const written = workOfLog.get(name)?.entries ?? [];
      const until = written.findLast(({ log }) => log?.name === name)?.time ?? 0;
      const known = written.filter(({ time }) => time <= Math.min(until, log!.time));
      for (const entry of known) entries.add(entry);
    }
  }
}
