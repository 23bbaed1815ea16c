// A session's directory says which repository it belongs to only as long as no folder is removed, moved or replaced.
import { unlessForbidden } from "../core/errors.ts";
import { namesIn, readText, statOf } from "../core/files.ts";
import { dirname } from "../core/paths.ts";
import { outputOf } from "../core/processes.ts";
import { identityOfRepository, repositoriesAround, type Repository, worktreesOf } from "../core/repository.ts";
import type { Index } from "../index/db/database.ts";
import { commitsMadeIn, identifiedIn, placesWithoutRepository, sessionDirs } from "../index/query/sessions.ts";

const COMMITS_ASKED = 500;
/** Unrelated repositories have branches of these names. */
const USUAL_BRANCH = /^(?:main|master|trunk|default|dev|develop|development|staging|production|release|gh-pages)$/;

/**
 * The directories that are gone and that were this repository's, although no hook said so: a session there made one of
 * its commits, or lay beside it and was on one of its branches.
 */
export function lostWorktrees(index: Index, repository: Repository): string[] {
  const places = Map.groupBy(placesWithoutRepository(index), ({ dir }) => dir);
  const gone = [...places.keys()].filter((dir) => unlessForbidden(() => !statOf(dir)));
  const parent = dirname(repository.mainRoot);
  const beside = gone.filter((dir) => dir.startsWith(parent) && nearestFolder(dir) === parent);
  const branches = beside.length > 0 ? branchesEver(repository) : new Set();
  const byBranch = beside.filter((dir) => places.get(dir)!.some(({ branch }) => branches.has(branch)));

  const made = commitsMadeIn(index, gone.filter((dir) => !byBranch.includes(dir)), COMMITS_ASKED);
  if (made.length === 0) return byBranch;
  const listing = ["rev-list", "--no-walk", "--ignore-missing", ...made.map(({ commit }) => commit), "--"];
  const present = outputOf("git", listing, repository.root)?.split("\n") ?? [];
  return [
    ...byBranch,
    ...made.filter(({ commit }) => present.some((id) => id.startsWith(commit))).map(({ dir }) => dir),
  ];
}

function nearestFolder(path: string): string {
  return statOf(path) || dirname(path) === path ? path : nearestFolder(dirname(path));
}

/** The branches that it has, and the deleted ones that were checked out or merged, without the usual ones. */
function branchesEver({ root, commonDir }: Repository): Set<string> {
  const refs = outputOf("git", ["for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes"], root) ?? "";
  const moves = readText(`${commonDir}/logs/HEAD`) ?? "";
  const mentions = `${refs}\n${moves}`.matchAll(
    /(?:^refs\/(?:heads|remotes\/[^/]+)\/|\tmerge |moving from )([^\s:]+)/gm,
  );
  return new Set(mentions.map(([, name]) => name).filter((name) => !USUAL_BRANCH.test(name)));
}

/**
 * The keys of the sessions that ran at this repository's path while another was there. A fresh clone or a restored
 * backup has a new identity too, and keeps its sessions unless their repository is found elsewhere.
 */
export function sessionsOfPredecessors(index: Index, repository: Repository): string[] {
  const own = identityOfRepository(repository);
  const others = own ? identifiedIn(index, worktreesOf(repository)).filter(({ identity }) => identity !== own) : [];
  if (others.length === 0 || beganHere(repository)) return others.map(({ key }) => key);
  const parent = dirname(repository.mainRoot);
  const siblings = unlessForbidden(() => namesIn(parent))?.map((name) => `${parent}/${name}`) ?? [];
  const elsewhere = repositoriesAround([...siblings, ...sessionDirs(index)]).map(identityOfRepository);
  return others.filter(({ identity }) => elsewhere.includes(identity)).map(({ key }) => key);
}

/** Whether its first commit was made in this very folder. */
function beganHere({ commonDir }: Repository): boolean {
  const seconds = /^.* (\d+) [+-]\d{4}\tcommit \(initial\)/.exec(readText(`${commonDir}/logs/HEAD`) ?? "")?.[1];
  return (Number(seconds) + 1) * 1000 > (statOf(commonDir)?.birthtime?.getTime() ?? Infinity);
}
