import { startBackgroundJob } from "../core/detach.ts";
import { messageOf } from "../core/errors.ts";
import { warn } from "../core/warnings.ts";
import { dropSpareCopy, keepSession } from "./keep.ts";
import { isNearExpiry, keepMode } from "./policy.ts";
import type { Keepable } from "./present.ts";

/** A larger session would make the user wait, so the background job takes it. */
const KEPT_AT_ONCE_BYTES = 16 * 1024 * 1024;

/** Makes the archive follow a star that was just stored or removed. A failure is a warning: the star stands. */
export async function followStar(session: Keepable, starred: boolean): Promise<void> {
  if (!session.transcript) return;
  try {
    if (!starred && session.kept && !isNearExpiry(session)) await dropSpareCopy(session);
    if (!starred || keepMode(session.tool, session.home) === "none") return;
    if (await keepSession(session, KEPT_AT_ONCE_BYTES) === "too large") startBackgroundJob("keep", session.id);
  } catch (error) {
    warn(`cannot ${starred ? "keep a" : "remove the kept"} copy of ${session.hash}: ${messageOf(error)}`);
  }
}
