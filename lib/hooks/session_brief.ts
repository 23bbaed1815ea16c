import type { HookEvent } from "../agents/hook_event.ts";
import { settingsIn } from "../handoff/settings.ts";
import { isAbsolute, realPath } from "../paths.ts";
import { findRepository } from "../repository.ts";

/** The text to give a new or cleared session, if any. */
export async function briefForNewSession({ dir, session }: HookEvent): Promise<string | undefined> {
  const repository = isAbsolute(dir) ? findRepository(realPath(dir)) : undefined;
  const settings = repository && settingsIn(repository.root);
  if (!repository || !settings?.isOn) return undefined;
  const [{ query }, { brief }, { currentDraft }] = await Promise.all([
    import("../catalog.ts"),
    import("../handoff/brief.ts"),
    import("../handoff/draft.ts"),
  ]);
  const draft = currentDraft(repository, settings);
  return query({ depth: "sessions" }, (index) => brief(index, draft, { askers: [session] }));
}
