import type { Pattern } from "../pattern.ts";
import type { Index } from "./database.ts";
import { FILE_OF_EVENT, type Filter, IS_OWN, Where, whereSession, whereText, whereTime } from "./filter.ts";
import { IDS_PER_FILE } from "./schema.ts";
import { listSessions, type Session, sessionsWhere } from "./sessions.ts";

export type SearchedTable = "prompts" | "replies" | "commands";

/** One session's matches. */
export interface Hit {
  session: Session;
  count: number;
  /** When the earliest match was written. */
  time: number;
  /** The whole text of the earliest match, not masked. */
  text: string;
}

/** Each matching session once, in the order of the earliest matches. `notes` adds notes, names and summaries. */
export function search(index: Index, pattern: Pattern, places: (SearchedTable | "notes")[], filter: Filter): Hit[] {
  const hits = places.flatMap((place) =>
    place === "notes" ? searchNotes(index, pattern, filter) : searchTable(index, pattern, place, filter)
  );
  return mergeHits(hits);
}

/** Joins the hits of one session, and sorts by time. */
export function mergeHits(hits: Hit[]): Hit[] {
  const bySession = new Map<string, Hit>();
  for (const hit of hits.sort((a, b) => a.time - b.time || (a.session.id < b.session.id ? -1 : 1))) {
    const earlier = bySession.get(hit.session.id);
    if (earlier) earlier.count += hit.count;
    else bySession.set(hit.session.id, hit);
  }
  return [...bySession.values()];
}

function searchTable(index: Index, pattern: Pattern, table: SearchedTable, filter: Filter): Hit[] {
  const where = whereTime(whereText(new Where(), index, table, pattern).and(IS_OWN), filter, "e.time");
  const logged = table === "commands" ? "e.session" : "NULL";
  if (table === "commands") where.and("e.status <> 'refused'");
  // Beside `min`, SQLite takes the other columns from the row that has the minimum.
  const groups = index.json<[string, number, number, string][]>(
    `SELECT json_group_array(json_array(coalesce(e.logged, f.session), count, e.time, t.text)) FROM (
       SELECT e.id, min(e.time) time, count(*) count, ${logged} logged FROM ${table} e WHERE ${where}
       GROUP BY e.id / ${IDS_PER_FILE}, logged
     ) e ${FILE_OF_EVENT} CROSS JOIN ${table} t ON t.id = e.id`,
    ...where.values,
  );
  const wanted = whereSession(whereSession(new Where(), filter), { ids: groups.map(([id]) => id) });
  const sessions = new Map(sessionsWhere(index, wanted).map((session) => [session.id, session]));
  return groups.flatMap(([id, count, time, text]) => {
    const session = sessions.get(id);
    return session ? [{ session, count, time, text }] : [];
  });
}

function searchNotes(index: Index, pattern: Pattern, filter: Filter): Hit[] {
  const candidates = listSessions(index, filter).flatMap((session) => {
    const { note, name, modelSummary, detail, agentTitle, transcript, kept, firstPrompt, bookmarks = [] } = session;
    // Without a transcript, the row's first prompt is all that is left of what was said.
    const texts = [note, name, modelSummary, detail, agentTitle, transcript || kept ? undefined : firstPrompt];
    return [...texts, ...bookmarks].flatMap((text) =>
      text ? { session, count: 1, time: session.updated ?? 0, text } : []
    );
  });
  const matches = pattern.test(candidates.map(({ text }) => text));
  return candidates.filter((_, at) => matches[at]);
}
