// A variable such as CODEX_HOME can put a home out of scope for one command. Reading all of it again afterwards would
// be slow, so it is parked: its sessions stay in the index, hidden and not refreshed.
import { existsSync } from "@std/fs/exists";
import type { Settings } from "../../core/settings.ts";
import type { Index } from "../db/database.ts";
import type { Followed } from "./roots.ts";

/** Parks the homes that have left the scope, and brings back those that are in it again. True if any came back. */
export function parkHomes(index: Index, roots: Followed[], settings: Settings): boolean {
  const homes = index.all<{ source: string; home: string; parked: number }>(
    "SELECT DISTINCT source, home, parked FROM entries WHERE parent IS NULL AND home <> ''",
  );
  let isAnyBack = false;
  for (const { source, home, parked } of homes) {
    const isInScope = roots.some((root) => root.source.name === source && root.home === home);
    // A home that is gone, or that config.jsonc leaves out, is dropped instead.
    const parks = !isInScope && !settings.homesOf(source) && existsSync(home);
    if (parks === (parked === 1)) continue;
    isAnyBack ||= isInScope;
    index.run("UPDATE entries SET parked = ? WHERE source = ? AND home = ?", Number(parks), source, home);
    index.run(
      `UPDATE sessions SET hidden = iif(?1, 'parked', nullif(hidden, 'parked'))
       WHERE key IN (SELECT session FROM files WHERE tool = ?2 AND home = ?3 AND NOT kept)`,
      Number(parks),
      source,
      home,
    );
  }
  return isAnyBack;
}

/** The parked files of sessions that are also known otherwise. They must go, or they would change those sessions. */
export function parkedFilesInTheWay(index: Index): number[] {
  return index.column(
    `SELECT f.id FROM entries e INDEXED BY entries_parked CROSS JOIN files f ON f.id = e.id WHERE e.parked AND (
       f.session IN (SELECT session FROM rows) OR EXISTS (SELECT 1 FROM entries WHERE kept_for = f.session)
       OR EXISTS (SELECT 1 FROM commands WHERE reported_for = f.session)
       OR EXISTS (SELECT 1 FROM files other CROSS JOIN entries o ON o.id = other.id
         WHERE other.session = f.session AND NOT o.parked))`,
  );
}
