import { surroundingAgents } from "../agents/registry.ts";
import { startDetached } from "../core/detach.ts";
import { workingDir } from "../core/paths.ts";
import { currentDraft } from "./draft.ts";
import { turnedOnAt } from "./git_settings.ts";

/** If the lock is not free in this time, the hook gives up. The commit's stub is then added from the reflog later. */
const WAIT_SECONDS = 1;

/** `xmarks-hook git HOOK`: brings the branch's draft up to date. */
export async function onGitHook([hook]: string[]): Promise<void> {
  // Git sets these for its hooks. They would point our git commands in other worktrees at this one.
  for (const name of ["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"]) Deno.env.delete(name);
  const turnedOn = turnedOnAt(workingDir());
  if (!turnedOn) return;
  const draft = currentDraft(turnedOn.repository, turnedOn.settings);
  // With one agent inside another, only the transcripts can tell whose commit it is.
  const [inner, other] = surroundingAgents();
  const fresh = hook === "post-commit" ? { session: other ? undefined : inner?.id } : undefined;
  // A pull alone is no reason to create the folder.
  if (!fresh && draft.folders.files().length === 0 && draft.stubs().length === 0) return;
  await draft.folders.change((folder) => draft.save(folder, draft.stubs(undefined, fresh)), WAIT_SECONDS);
  if (!fresh?.session) return;
  // Reading the transcript is too slow for a commit hook, so it is done in the background.
  startDetached("xmarks", ["log", "draft"]);
}
