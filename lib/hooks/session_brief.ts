import type { HookEvent } from "../agents/hook_event.ts";

/** The text to give a new or cleared session, if any. */
export function briefForNewSession(_event: HookEvent): Promise<string | undefined> {
  return Promise.resolve(undefined);
}
