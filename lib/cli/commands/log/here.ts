import { exportedIds } from "../../../agents/registry.ts";
import { UserError } from "../../../core/errors.ts";
import { workingDir } from "../../../core/paths.ts";
import { findRepository, type Repository } from "../../../core/repository.ts";
import { currentDraft, type Draft, type Enrichments } from "../../../handoff/draft.ts";
import { enrich } from "../../../handoff/enrich.ts";
import { query } from "../../../store/store.ts";
import { currentSession } from "../../resolve.ts";

export function repositoryHere(): Repository {
  const repository = findRepository(workingDir());
  if (repository) return repository;
  throw new UserError("handoff logs belong to a git repository, and this directory is in none; cd into one");
}

/** The id of the session that this process runs in. The index is needed only if one agent has started another. */
export async function sessionHere(): Promise<string | undefined> {
  const ids = exportedIds();
  return ids.length < 2 ? ids[0] : await query({ depth: "ids" }, (index) => currentSession(index)?.id);
}

export function enrichmentsOf(draft: Draft): Promise<Enrichments> {
  const stubs = draft.stubs();
  const about = [...new Set(stubs.flatMap(({ session }) => session ?? []))];
  return query({ depth: "sessions", about }, (index) => enrich(index, draft.folders.repository, stubs));
}

/** The draft of the branch that is checked out here. Files that lie elsewhere than they should are moved first. */
export async function draftHere(): Promise<Draft> {
  const draft = currentDraft(repositoryHere());
  if (draft.settings.isOn) await draft.folders.gather();
  return draft;
}
