// The search that finds exactly what was typed.
import { workingDirIfAny } from "../../../core/paths.ts";
import type { Pattern } from "../../../core/pattern.ts";
import { sessionKey } from "../../../core/session.ts";
import { type LogHit, searchLogs } from "../../../handoff/search.ts";
import { DetailSearch } from "../../../store/detail_search.ts";
import type { Store } from "../../../store/store.ts";
import type { Filter, Hit, RankedPlace } from "../../../store/types.ts";
import { formatTime } from "../../view/age.ts";
import { jsonLine } from "../../view/clean.ts";
import { highlight } from "../../view/highlight.ts";
import { hitJson, JSON_MATCH_WIDTH } from "../../view/match_view.ts";
import { ageColumn, agentColumn, dirColumn, hashColumn, textWidth } from "../../view/session_view.ts";
import { snippet } from "../../view/snippet.ts";
import { renderTable } from "../../view/table.ts";

export async function literalHits(
  store: Store,
  pattern: Pattern,
  places: RankedPlace[],
  { limit, ...filter }: Filter & { limit?: number },
): Promise<{ hits: Hit[]; total: number }> {
  const inLogs = places.includes("logs") ? await searchLogs(store, pattern, filter, workingDirIfAny()) : [];
  const inDetails = await store.part(DetailSearch).hits(
    pattern,
    places.filter((place) => place === "output" || place === "edits"),
    filter,
  );
  const indexed = places.filter((place) => place !== "logs" && place !== "output" && place !== "edits");
  return await store.search(pattern, indexed, { ...filter, limit, others: [...inLogs, ...inDetails] });
}

export async function hitsJson(store: Store, hits: (Hit | LogHit)[], pattern: Pattern): Promise<string> {
  const sessions = await store.sessions({ keys: hits.map(({ session }) => sessionKey(session)), withUnlisted: true });
  const byKey = new Map(sessions.map((session) => [sessionKey(session), session]));
  return hits.map((hit) => {
    const { session, log } = "log" in hit ? hit : { session: byKey.get(sessionKey(hit.session))!, log: undefined };
    const match = snippet(hit.text, pattern, JSON_MATCH_WIDTH);
    return jsonLine(hitJson(store, session, { match, matches: hit.count, matched_at: formatTime(hit.time), log }));
  }).join("");
}

export function hitTable(store: Store, hits: Hit[], pattern: Pattern): string {
  const sessionOf = ({ session }: Hit): Hit["session"] => session;
  const match = ({ text, count }: Hit, width: number): string => {
    const more = count > 1 ? ` (+${count - 1} more)` : "";
    return snippet(text, pattern, Math.max(width - more.length, Math.ceil(width / 2))) + more;
  };
  const paint = (text: string): string => highlight(text, pattern.words ?? []);
  return renderTable<Hit>([
    hashColumn(sessionOf),
    ...hits.some(({ session }) => session.tool !== hits[0].session.tool) ? [agentColumn(sessionOf)] : [],
    dirColumn(({ session }: Hit) => session.dir),
    { header: "MATCH", cell: match, maxWidth: textWidth(store), paint },
    ageColumn(({ time }: Hit) => time),
  ], hits);
}
