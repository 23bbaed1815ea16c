import { query } from "../../catalog.ts";
import { UserError } from "../../errors.ts";
import type { Draft, Enrichments } from "../../handoff/draft.ts";
import { enrich } from "../../handoff/enrich.ts";
import { workingDir } from "../../paths.ts";
import { findRepository, type Repository } from "../../repository.ts";

export function repositoryHere(): Repository {
  const repository = findRepository(workingDir());
  if (repository) return repository;
  throw new UserError("handoff logs belong to a git repository, and this directory is in none; cd into one");
}

export function enrichmentsOf(draft: Draft): Promise<Enrichments> {
  const stubs = draft.stubs();
  const about = [...new Set(stubs.flatMap(({ session }) => session ?? []))];
  return query({ depth: "sessions", about }, (index) => enrich(index, draft.store.repository, stubs));
}
