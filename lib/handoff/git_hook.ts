import { exportedIds } from "../agents/registry.ts";
import { startDetached } from "../detach.ts";
import { workingDir } from "../paths.ts";
import { findRepository } from "../repository.ts";
import { currentDraft } from "./draft.ts";
import { settingsIn } from "./settings.ts";

/** A commit that cannot get the lock in this time is filled in later. */
const WAIT_SECONDS = 1;

/** The session that runs this process, if only one agent claims it. */
export function exportedSession(): string | undefined {
  const ids = exportedIds();
  return ids.length === 1 && /^[\w.-]+$/.test(ids[0]) ? ids[0] : undefined;
}

/** `xmarks-hook git HOOK`: brings the branch's draft up to date. */
export async function onGitHook([hook]: string[]): Promise<void> {
  // Git sets these for its hooks, and they would misdirect our questions about the main worktree.
  for (const name of ["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"]) Deno.env.delete(name);
  const repository = findRepository(workingDir());
  const settings = repository && settingsIn(repository.root);
  if (!repository || !settings?.isOn) return;
  const draft = currentDraft(repository, settings);
  const session = exportedSession();
  const fresh = hook === "post-commit" ? { session } : undefined;
  // A pull alone is no reason to create the folder.
  if (!fresh && draft.store.files().length === 0 && draft.stubs().length === 0) return;
  await draft.store.change((folder) => draft.save(folder, draft.stubs(undefined, fresh)), WAIT_SECONDS);
  if (!fresh?.session) return;
  // Reading the transcript takes longer than a commit may wait.
  startDetached("xmarks", ["log", "draft"]);
}
