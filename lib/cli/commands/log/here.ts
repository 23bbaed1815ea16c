import { surroundingAgents } from "../../../agents/registry.ts";
import { UserError } from "../../../core/errors.ts";
import { workingDir } from "../../../core/paths.ts";
import { findRepository, type Repository } from "../../../core/repository.ts";
import { currentDraft, type Draft } from "../../../handoff/draft.ts";
import type { Store } from "../../../store/store.ts";
import { currentSession } from "../../resolve.ts";

export function repositoryHere(): Repository {
  const repository = findRepository(workingDir());
  if (repository) return repository;
  throw new UserError("handoff logs belong to a git repository, and this directory is in none; cd into one");
}

/** The id of the session that this process runs in. The index is needed only if its agent leaves a doubt. */
export async function sessionHere(store: Store): Promise<string | undefined> {
  const [inner, other] = surroundingAgents();
  return inner?.id && !other ? inner.id : (await currentSession(store).catch(() => undefined))?.id;
}

/** The draft of the branch that is checked out here. Files that lie elsewhere than they should are moved first. */
export async function draftHere(): Promise<Draft> {
  const draft = currentDraft(repositoryHere());
  if (draft.settings.isOn) await draft.folders.gather();
  return draft;
}
