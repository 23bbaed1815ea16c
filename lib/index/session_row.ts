import { formatLocal } from "../core/time.ts";
import type { SessionRow } from "../marks/rows.ts";
import type { SessionInfo } from "./refresh/describe.ts";

/** A first row for a session that has none. It lists the session even when the transcript is gone. */
export function rowFor({ id, updated, dir, home, tool, firstPrompt, prompts, headless }: SessionInfo): SessionRow {
  return {
    date: formatLocal(updated ?? Date.now()),
    session_id: id,
    dir: dir ?? "",
    home,
    tool,
    reason: null,
    summary: firstPrompt ?? null,
    prompts,
    starred: false,
    note: null,
    headless: headless || undefined,
  };
}
