import { surroundingAgents } from "../../../agents/registry.ts";
import { UserError } from "../../../core/errors.ts";
import { workingDir } from "../../../core/paths.ts";
import { findRepository, type Repository } from "../../../core/repository.ts";
import { currentDraft, Draft } from "../../../handoff/draft.ts";
import { tipOf } from "../../../handoff/git.ts";
import { lineNamed } from "../../../handoff/lines.ts";
import { logFilesNamedAfter } from "../../../handoff/logs.ts";
import type { Store } from "../../../store/store.ts";
import type { Flag } from "../../command.ts";
import { currentSession } from "../../resolve.ts";

export const BRANCH_FLAG: Flag = { name: "branch", value: "NAME", help: "for this branch, not the current one" };

export function repositoryHere(): Repository {
  const repository = findRepository(workingDir());
  if (repository) return repository;
  throw new UserError("handoff logs belong to a git repository, and this directory is in none; cd into one");
}

/** The id of the session that this process runs in. The index is used only if the environment does not settle it. */
export async function sessionHere(store: Store): Promise<string | undefined> {
  const [inner, other] = surroundingAgents();
  return inner?.id && !other ? inner.id : (await currentSession(store).catch(() => undefined))?.id;
}

/** The draft of the named branch, or else of the current one. Logs and drafts in the wrong folder are moved first. */
export async function draftHere(branch?: string): Promise<Draft> {
  const current = currentDraft(repositoryHere());
  const { folders, settings } = current;
  if (settings.isOn) await folders.gather();
  if (branch === undefined || branch === current.branch.exact) return current;
  const line = lineNamed(folders.repository, branch);
  const isKnown = tipOf(folders.repository, line.branch.ref) || logFilesNamedAfter(folders, line).length > 0;
  if (!isKnown) throw new UserError(`there is no branch "${branch}", and no log of one; git branch lists them`);
  return new Draft(folders, line, settings);
}
