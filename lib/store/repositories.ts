import { statOf } from "../core/files.ts";
import { namesOfRepository, type Repository, worktreesOf } from "../core/repository.ts";
import { type Commit, sessionsThatCommitted, sessionsThatEdited } from "../index/query/authorship.ts";
import { worktreesInUse } from "../index/query/sessions.ts";
import type { Access } from "./access.ts";
import { lostWorktrees, sessionsOfPredecessors } from "./belonging.ts";

/** The part of the Store that tells which sessions belong to a repository, a file or a commit. */
export class Repositories {
  constructor(private readonly access: Access) {}

  /** The tops of a repository's worktrees, also where they were before one was removed or its folder was renamed. */
  async worktreesOf(repository: Repository): Promise<string[]> {
    const used = await this.access.ask(
      { depth: "ids" },
      (index) => worktreesInUse(index, namesOfRepository(repository)),
    );
    const lost = await this.access.ask({ depth: "none" }, (index) => lostWorktrees(index, repository));
    return [...new Set([...worktreesOf(repository), ...used.filter((root) => !statOf(root)), ...lost])];
  }

  /** The keys of the sessions that ran at a repository's path while another repository was there. */
  sessionsOfPredecessors(repository: Repository): Promise<string[]> {
    return this.access.ask({ depth: "ids" }, (index) => sessionsOfPredecessors(index, repository));
  }

  /** The keys of the sessions that edited one of these paths, or a file below one. */
  editorsOf(paths: string[]): Promise<string[]> {
    return this.access.ask({ depth: "everything" }, (index) => sessionsThatEdited(index, paths));
  }

  /** The keys of the sessions that made these commits of the repository that has these worktrees. */
  makersOf(commits: Commit[], worktrees: string[]): Promise<string[]> {
    return this.access.ask({ depth: "everything" }, (index) => sessionsThatCommitted(index, commits, worktrees));
  }
}
