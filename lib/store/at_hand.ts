// For callers that cannot wait for the index. It tells whether the Store would answer at once, and answers one question
// without it.
import { findAgent } from "../agents/registry.ts";
import { usualHome } from "../agents/shared/homes.ts";
import type { Entry, Source } from "../agents/source.ts";
import { statOf } from "../core/files.ts";
import { asText, parseObject } from "../core/json.ts";
import { nameOfKey } from "../core/session.ts";
import type { Settings } from "../core/settings.ts";
import { hasSmallBacklog } from "../index/backlog.ts";
import { Deletions } from "../marks/deletions.ts";
import { readRows } from "../marks/rows.ts";
import { readSightings } from "../marks/sightings.ts";

/** An agent that does not name a file's session puts at least this much of the id into the file's name. */
const ID_IN_NAME = 8;

/** Whether the Store would answer within a moment. */
export function isIndexAtHand(settings: Settings): Promise<boolean> {
  return hasSmallBacklog(settings);
}

/** Like `Store.goneIds`, but it reads no transcript. In doubt, a session whose transcript is missing counts as gone. */
export async function goneWithoutIndex(): Promise<Set<string>> {
  const gone = new Set(new Deletions().names().map(({ id }) => id));
  const { rows } = readRows();
  // These were deleted on another machine.
  for (const [key, line] of rows) if (line.includes('"deleted_at":')) gone.add(nameOfKey(key).id);
  const listings = new Map<string, Listing>();
  for (const [key, { removedAt, expires }] of readSightings()) {
    const { tool, id } = nameOfKey(key);
    const [agent, row] = [findAgent(tool), parseObject(rows.get(key) ?? "")];
    if (!agent || row?.starred === true) continue;
    if (removedAt === undefined && Date.now() >= (expires ?? Infinity)) continue;
    const home = asText(row?.home) ?? usualHome(agent.homes);
    if (!listings.has(home)) listings.set(home, await listingOf(agent, home));
    const { ids, otherPaths } = listings.get(home)!;
    const isThere = ids.has(id) || otherPaths.some((path) => path.includes(id.slice(0, ID_IN_NAME)));
    if (!isThere && (removedAt !== undefined || statOf(home))) gone.add(id);
  }
  return gone;
}

/** The sessions that a home has files of, and the files whose names do not tell. */
interface Listing {
  ids: Set<string>;
  otherPaths: string[];
}

async function listingOf(source: Source, home: string): Promise<Listing> {
  const listing: Listing = { ids: new Set(), otherPaths: [] };
  const entries: Entry[] = source.roots(home);
  for (const entry of entries) {
    if (entry.detail) continue;
    if (entry.kind === "folder") entries.push(...await childrenOf(source, entry, home));
    else if (entry.session) listing.ids.add(entry.session);
    else listing.otherPaths.push(entry.path);
  }
  return listing;
}

async function childrenOf(source: Source, folder: Entry, home: string): Promise<Entry[]> {
  try {
    return await (await source.load()).list(folder, home, () => {});
  } catch {
    return [];
  }
}
