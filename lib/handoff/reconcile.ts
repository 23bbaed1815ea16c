// Git's reflog tells which commits were made on a branch in this clone, whether or not a hook saw them.
import type { Repository } from "../core/repository.ts";
import { bulletsOf, newStub, type Stub } from "./draft_format.ts";
import { type Branch, type Commit, commitsOf } from "./git.ts";
import { type Line, MAKES_COMMIT } from "./lines.ts";
import { plainText } from "./plain_text.ts";

/** A point in a branch's history. Git's times are whole seconds, so `head` settles the order within one second. */
export interface Mark {
  time: number;
  head?: string;
}

/** A commit that was made this instant, and the agent session that made it. */
export interface FreshCommit {
  session?: string;
}

const HISTORY_COMMITS = 2000;
const ONLY_ADDS =
  /^(?:commit(?! \(amend\))|cherry-pick|revert|am|merge|branch: Created|Branch: renamed|clone|checkout)\b/;

/**
 * Brings stubs up to date with git. Each commit made after `mark` gets a stub, and those of amended or rebased commits
 * get the present id and subject.
 */
export function reconcile(
  line: Line,
  stubs: Stub[],
  mark: Mark | undefined,
  fresh?: FreshCommit,
): Stub[] {
  const { repository, branch } = line;
  const moves = fresh && line.moves.length === 0 ? commitsOf(repository, "-1", branch.ref) : line.moves;
  const recent = mark ? before(moves, ({ sha, moved }) => sha === mark.head || moved + 1000 <= mark.time) : [];
  const made = moves.filter((move, at) =>
    (fresh && at === 0) || (at < recent.length && MAKES_COMMIT.test(move.action))
  );

  const presentForm = successors(repository, branch, moves);
  const result = new Map<unknown, Stub>();
  for (const stub of stubs) {
    const { sha } = stub;
    const commit = sha ? presentForm(sha) : "unknown";
    if (commit === "unknown") result.set(stub, stub);
    else if (commit === "gone") {
      // The commit was dropped, but notes that someone wrote under it are kept.
      if (bulletsOf(stub).length + bulletsOf(stub, "decision").length > 0) result.set(stub, stub);
    } else {
      const bullets = [...new Set([...result.get(commit.sha)?.bullets ?? [], ...stub.bullets])];
      const renamed = commit.sha.startsWith(sha!)
        ? {}
        : { sha: commit.short, anchor: commit.short, subject: plainText(commit.subject) };
      result.set(commit.sha, { ...stub, ...renamed, bullets });
    }
  }
  for (const move of made.reverse()) {
    const commit = presentForm(move.sha);
    if (typeof commit === "string" || result.has(commit.sha) || !commit.subject) continue;
    const session = move === moves[0] ? fresh?.session : undefined;
    const place = { branch: branch.name, gitBranch: branch.exact, branchId: line.id, anchor: commit.short };
    result.set(commit.sha, newStub(place, move.moved, plainText(commit.subject), { sha: commit.short, session }));
  }
  return [...result.values()];
}

function before(moves: Commit[], isEnd: (move: Commit) => boolean): Commit[] {
  const end = moves.findIndex(isEnd);
  return end < 0 ? moves : moves.slice(0, end);
}

/** Gives a function that tells what has become of a commit. */
function successors(
  repository: Repository,
  { ref }: Branch,
  moves: Commit[],
): (sha: string) => Commit | "gone" | "unknown" {
  let listed: Commit[] | undefined;
  const history = (): Commit[] => listed ??= commitsOf(repository, `-${HISTORY_COMMITS}`, ref);
  const isSameChange = (a: Commit, b: Commit): boolean => a.authored === b.authored && a.subject === b.subject;

  return function presentForm(sha: string): Commit | "gone" | "unknown" {
    let at = moves.findIndex((move) => move.sha.startsWith(sha));
    if (at < 0) return afterEarlierRebase(sha);
    while (moves[at - 1]?.action.startsWith("commit (amend)")) at--;
    return moves.slice(0, at).every(({ action }) => ONLY_ADDS.test(action)) ? moves[at] : rewritten(moves[at]);
  };

  /** Of the commits that a rebase makes, the reflog has only the last. */
  function afterEarlierRebase(sha: string): Commit | "gone" | "unknown" {
    if (!moves.some(({ action }) => action.includes("(finish"))) return "unknown";
    const commit = history().find((other) => other.sha.startsWith(sha)) ?? commitsOf(repository, "-1", sha)[0];
    return commit ? rewritten(commit) : "unknown";
  }

  function rewritten(commit: Commit): Commit | "gone" {
    const isReworded = (other: Commit): boolean =>
      other.authored === commit.authored &&
      !moves.some((move) => /^commit(?! \(amend\))/.test(move.action) && isSameChange(move, other));
    return history().find(({ sha }) => sha === commit.sha) ?? history().find((other) => isSameChange(commit, other)) ??
      history().find(isReworded) ?? "gone";
  }
}
