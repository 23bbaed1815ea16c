import { messageOf } from "../core/errors.ts";
import { logFailure } from "../core/failure_log.ts";
import { setting } from "../core/settings.ts";
import { listSessions } from "../index/query/sessions.ts";
import { query } from "../store/store.ts";
import { keepSession } from "./keep.ts";
import { idleSince, isDue } from "./policy.ts";
import { keepable } from "./present.ts";
import { prunedTest } from "./prune.ts";

/** Keeps starred sessions, then the others that are due, nearest to expiry first. `only` names a single session. */
export async function keepDueSessions(only: string = ""): Promise<void> {
  if (setting("keep") === "none") return;
  const wasPruned = prunedTest();
  const due = await query({ depth: "everything" }, (index) =>
    listSessions(index, only ? { ids: [only] } : {})
      .filter((session) => isDue(session) && (session.starred || session.kept || !wasPruned(session)))
      .map((session) => ({ ...keepable(index, session), since: idleSince(session) })));
  due.sort((a, b) => Number(b.starred) - Number(a.starred) || a.since - b.since);

  let isChanged = false;
  for (const session of due) {
    try {
      if (await keepSession(session) === "kept") isChanged = true;
    } catch (error) {
      logFailure("keep", `cannot keep ${session.hash}: ${messageOf(error)}`);
      if (/no space left|not enough space|quota exceeded/i.test(messageOf(error))) break;
    }
  }
  // Otherwise the user's next command would have to look at the new copies.
  if (isChanged) await query({ depth: "ids" }, () => {});
}
