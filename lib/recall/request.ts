import { requireAgent } from "../agents/registry.ts";
import { requirePeriod } from "../core/dates/period.ts";
import { UsageError } from "../core/errors.ts";
import { absolute, realPath } from "../core/paths.ts";
import { findRepository } from "../core/repository.ts";
import { type Session, sessionKey } from "../core/session.ts";
import { Conversations } from "../store/conversations.ts";
import { Repositories } from "../store/repositories.ts";
import type { Store } from "../store/store.ts";
import type { Filter } from "../store/types.ts";
import type { Caller } from "./caller.ts";
import type { Scope } from "./scope.ts";

export type ToolName = "search" | "read" | "commands";

/** The arguments of all three tools. */
export interface Input {
  query?: string;
  error?: string;
  session?: string;
  here?: boolean;
  dir?: string;
  branch?: string;
  agent?: string;
  since?: string;
  until?: string;
  failed?: boolean;
  limit?: number;
  at?: number;
  from?: number;
  skip?: number;
  output?: boolean;
  diffs?: boolean;
}

/** Formats a tool call in the caller's syntax, for hints such as "More: …". */
export type Spelling = (tool: ToolName, input: Input) => string;

/** One call of a tool. */
export interface Request {
  store: Store;
  caller: Caller;
  scope: Scope;
  input: Input;
  spell: Spelling;
}

/** The filters that the caller asked for, without the scope. */
export async function filterOf({ store, caller, scope, input }: Request): Promise<Filter> {
  const since = input.since ? requirePeriod(input.since).first : undefined;
  const until = input.until ? requirePeriod(input.until, Date.now(), { start: since }).last : undefined;
  if (since !== undefined && until !== undefined && since > until) throw new UsageError("since is after until");
  const dir = input.dir && absolute(input.dir, caller.dir ?? "/");
  return {
    dirs: dir ? [dir, realPath(dir)] : input.here ? await dirsAround(store, caller.dir) : undefined,
    branch: input.branch,
    tool: input.agent && requireAgent(input.agent).name,
    keys: input.session ? [sessionKey(await scope.session(input.session))] : undefined,
    since,
    until,
  };
}

/** The worktrees of the repository that `dir` is in, or else just `dir`. */
async function dirsAround(store: Store, dir: string | undefined): Promise<string[]> {
  if (!dir) throw new UsageError("the current directory no longer exists; name one with dir");
  const repository = findRepository(dir);
  return repository ? await store.part(Repositories).worktreesOf(repository) : [dir];
}

/** Maps the id of each step to its number. Undone steps are counted, so that a rewind changes no number. */
export async function stepNumbers(store: Store, session: Session): Promise<Map<number | undefined, number>> {
  const marks = await store.part(Conversations).outline(session, { withUndone: true });
  return new Map(marks.map(({ id }, at) => [id, at + 1]));
}
