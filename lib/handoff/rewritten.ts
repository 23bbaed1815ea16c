// A rebase or a squash merge gives a branch's work new commits, and git keeps no link to the old ones.
import type { Repository } from "../core/repository.ts";
import { askGit, type Commit, isSameCommit } from "./git.ts";
import type { Line } from "./lines.ts";

const OWN_COMMITS = 300;
const OTHERS_COMMITS = 600;
const TIPS_TRIED = 8;
/** Comparing two diffs takes two runs of git, and an unmerged branch can have many look-alikes. */
const DIFFS_COMPARED = 3;

interface Changeset {
  sha: string;
  parents: string[];
  authored: number;
  committed: number;
  message: string[];
  /** For each path, the ids of its content before and after. */
  files: Map<string, [string, string]>;
}

/**
 * Finds the commits whose work is in a branch's history in another form. Each of `lines` lists the commits of one
 * line of work, newest first. `history` is the branch's own.
 */
export function rewrittenInto({ repository, branch }: Line, history: Commit[], lines: string[][]): string[] {
  const tips = lines.map((commits) => commits.slice(0, TIPS_TRIED));
  if (history.length === 0 || tips.flat().length === 0) return [];
  const unmerged = changesets(repository, `-${OTHERS_COMMITS}`, "--ignore-missing", ...tips.flat(), `^${branch.ref}`);
  if (unmerged.length === 0) return [];
  const bySha = new Map(unmerged.map((commit) => [commit.sha, commit]));
  const since = Math.min(...unmerged.map(({ authored }) => authored));
  const merged = changesets(repository, `-${OWN_COMMITS}`, "--no-merges", `--max-age=${since / 1000}`, branch.ref);
  const changes = new Set(history.map(({ authored, subject }) => `${authored} ${subject}`));
  let diffsLeft = DIFFS_COMPARED;

  /** A line's commits up to `tip`, oldest first, without those of a branch that it is stacked on. */
  function chainTo(tip: string, own: string[]): Changeset[] {
    const isIn = (commits: string[], { sha }: Changeset): boolean => commits.some((id) => isSameCommit(sha, id));
    const chain: Changeset[] = [];
    let commit = unmerged.find(({ sha }) => isSameCommit(sha, tip));
    while (commit && (isIn(own, commit) || !lines.some((other) => isIn(other, commit!)))) {
      if (commit.parents.length < 2) chain.unshift(commit);
      commit = bySha.get(commit.parents[0]);
    }
    return chain;
  }

  function isMerged(tip: string, chain: Changeset[]): boolean {
    if (chain.length === 0) return false;
    // A rebase keeps each commit's subject and its author's time.
    if (chain.every(({ authored, message }) => changes.has(`${authored} ${message[0]}`))) return true;
    const files = netChanges(chain);
    const alike = merged.filter((commit) =>
      commit.committed >= chain[0].authored && files.every(([path]) => commit.files.has(path))
    );
    const hasContent = (commit: Changeset): boolean => files.every(([path, id]) => commit.files.get(path)![1] === id);
    if (alike.some((commit) => listsCommits(commit, chain, files.length > 0))) return true;
    return files.length > 0 &&
      (alike.some(hasContent) || alike.some((commit) => hasSameLines(commit, tip, files.length)));
  }

  /** Where both sides changed a file, its content differs, but the lines that were added and removed do not. */
  function hasSameLines({ sha, files }: Changeset, tip: string, fileCount: number): boolean {
    if (files.size !== fileCount || diffsLeft-- <= 0) return false;
    const squashed = changedLines(repository, `${sha}^`, sha);
    return squashed !== "" && squashed === changedLines(repository, `${sha}^...${tip}`);
  }

  return lines.flatMap((own, at) => tips[at].find((tip) => isMerged(tip, chainTo(tip, own))) ?? []);
}

/** Each path that the commits change in sum, with the id of its last content. */
function netChanges(chain: Changeset[]): [string, string][] {
  const net = new Map<string, [string, string]>();
  for (const [path, [before, after]] of chain.flatMap(({ files }) => [...files])) {
    net.set(path, [net.get(path)?.[0] ?? before, after]);
  }
  return [...net].flatMap(([path, [before, after]]) => before === after ? [] : [[path, after]]);
}

/** Git's message for a squash lists the commits' ids. That of a code host lists their subjects, and numbers its own. */
function listsCommits({ message }: Changeset, chain: Changeset[], trustsSubjects: boolean): boolean {
  if (message.includes(`commit ${chain.at(-1)!.sha}`)) return true;
  const listed = message.flatMap((line) => /^\* (.*)|^(.*) \([#!]\d+\)$/.exec(line)?.slice(1) ?? []);
  return trustsSubjects && chain.every(({ message: [subject] }) => listed.includes(subject));
}

function changedLines({ root }: Repository, ...range: string[]): string {
  const diff = askGit(root, "diff", "-U0", "--no-color", "--no-ext-diff", "--no-textconv", ...range, "--");
  return diff?.split("\n").filter((line) => /^[+-]/.test(line)).sort().join("\n") ?? "";
}

function changesets({ root }: Repository, ...selection: string[]): Changeset[] {
  const format = ["--format=%x00%H %at %ct %P%n%s%n%b%x00", "--encoding=UTF-8", "--no-show-signature", "--no-color"];
  const listing = askGit(root, "log", ...format, "--raw", "--no-abbrev", "--no-renames", ...selection, "--") ?? "";
  return Array.from(listing.matchAll(/\0(.*)\n([^\0]*)\0([^\0]*)/g), ([, head, message, raw]) => {
    const [sha, authored, committed, ...parents] = head.trim().split(" ");
    const files = raw.matchAll(/^:\d+ \d+ (\w+) (\w+) \w+\t(.*)/gm);
    return {
      sha,
      parents,
      authored: Number(authored) * 1000,
      committed: Number(committed) * 1000,
      message: message.split("\n"),
      files: new Map(Array.from(files, ([, before, after, path]) => [path, [before, after]])),
    };
  });
}
