import type { HookEvent } from "../agents/hook_event.ts";
import { isAbsolute, realPath } from "../core/paths.ts";
import { turnedOnAt } from "../handoff/git_settings.ts";

/** The text to give a new or cleared session, if any. */
export async function briefForNewSession({ dir, session }: HookEvent): Promise<string | undefined> {
  const turnedOn = isAbsolute(dir) ? turnedOnAt(realPath(dir)) : undefined;
  if (!turnedOn) return undefined;
  const [{ query }, { brief }, { currentDraft }] = await Promise.all([
    import("../store/store.ts"),
    import("../handoff/brief.ts"),
    import("../handoff/draft.ts"),
  ]);
  const draft = currentDraft(turnedOn.repository, turnedOn.settings);
  return query({ depth: "sessions" }, (index) => brief(index, draft, { askers: [session] }));
}
