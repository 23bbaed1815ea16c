// What is wrong with the transcripts, or will be soon.
import type { Session } from "../../core/session.ts";
import type { Index } from "../db/database.ts";
import { sessionsWhere } from "./sessions.ts";
import { Where, whereSession } from "./where.ts";

/** Lines of transcripts and of the hooks' files that were torn or too long. */
export function skippedLines(index: Index): number {
  return index.value<number>("SELECT sum(skipped) FROM files") ?? 0;
}

/** A message for each file or folder that cannot be read. */
export function readingProblems(index: Index): string[] {
  return index.column("SELECT problem FROM entries WHERE problem IS NOT NULL AND NOT parked");
}

/** The sessions whose transcript has content but no conversation. */
export function unreadableSessions(index: Index): Session[] {
  return sessionsWhere(
    index,
    whereSession(new Where().and("s.rowid IN (SELECT rowid FROM sessions WHERE unreadable)"), {}),
  );
}

/**
 * The homes in which interactive sessions without a kept copy have been idle since before the time that `limitOf`
 * gives, each with the number of those.
 */
export function countUnkept(
  index: Index,
  limitOf: (account: { tool: string; home: string }) => number | undefined,
): { tool: string; home: string; count: number }[] {
  const homes = index.all<{ tool: string; home: string }>(
    "SELECT source tool, home FROM entries WHERE parent IS NULL AND home <> '' GROUP BY 1, 2",
  );
  return homes.flatMap((account) => {
    const limit = limitOf(account);
    const query = "SELECT count(*) FROM sessions WHERE tool = ? AND home = ? AND unkept_since <= ? AND hidden IS NULL";
    const count = limit === undefined ? 0 : index.value<number>(query, account.tool, account.home, limit)!;
    return count > 0 ? [{ ...account, count }] : [];
  });
}
