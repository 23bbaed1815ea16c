import { AGENTS } from "../agents/registry.ts";
import { query } from "../catalog.ts";
import { namesIn, statOf } from "../files.ts";
import { Where } from "../index/filter.ts";
import { watchedForIds } from "../index/freshness.ts";
import { HASH_LENGTH } from "../index/hashes.ts";
import { storedMarksState } from "../index/marks_state.ts";
import { indexFile } from "../index/open.ts";
import { type Session, sessionsWhere } from "../index/sessions.ts";
import { settledStamp } from "../index/stamps.ts";
import { basename, configFile, deletedFile, homeDir, sessionsFile } from "../paths.ts";
import type { Evidence } from "./last_completion.ts";

/** More would fill several screens; typing a character reaches the older ones. */
const MOST_HASHES = 200;

/** The sessions whose hash may start with `typed`, newest first, and what that answer depends on. */
export async function sessionsToOffer(typed: string): Promise<{ sessions: Session[]; evidence: Evidence }> {
  const stamped = (paths: string[]): Evidence => paths.map((path) => [path, settledStamp(statOf(path))]);
  const before = stamped([homeDir(), configFile(), sessionsFile(), deletedFile(), ...possibleHomes()]);
  const stem = typed.slice(0, HASH_LENGTH);
  const where = new Where().and("s.listed = 1");
  if (stem) where.and("s.stem BETWEEN ? AND ?", stem, `${stem}\u{10ffff}`);
  return await query({ depth: "ids" }, (index) => ({
    sessions: sessionsWhere(index, where, MOST_HASHES).reverse(),
    evidence: [
      ...before,
      ...watchedForIds(index),
      ...stamped([indexFile(), ...Object.values(storedMarksState(index).homes).flat()]),
    ],
  }));
}

/** Also those that do not exist yet, and folders such as `~/.claude-new` that become homes when they are first used. */
function possibleHomes(): string[] {
  const stems = AGENTS.map((agent) => `${basename(agent.defaultHome())}-`);
  const siblings = namesIn(homeDir()).filter((name) => stems.some((stem) => name.startsWith(stem)));
  return [
    ...new Set([...AGENTS.flatMap((agent) => agent.homes([])), ...siblings.map((name) => `${homeDir()}/${name}`)]),
  ];
}
