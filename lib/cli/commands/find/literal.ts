// The search that finds exactly what was typed.
import { workingDirIfAny } from "../../../core/paths.ts";
import type { Pattern } from "../../../core/pattern.ts";
import { LiteralSearch } from "../../../store/literal_search.ts";
import type { Store } from "../../../store/store.ts";
import type { Filter, Hit, RankedPlace } from "../../../store/types.ts";
import { ageColumn, agentColumn, dirColumn, hashColumn, textWidth } from "../../view/columns.ts";
import { highlight } from "../../view/highlight.ts";
import { snippet } from "../../view/snippet.ts";
import { renderTable } from "../../view/table.ts";

export async function literalHits(
  store: Store,
  pattern: Pattern,
  places: RankedPlace[],
  { limit, ...filter }: Filter & { limit?: number },
): Promise<{ hits: Hit[]; total: number }> {
  // Logs, outputs and diffs are seldom searched, so their code is loaded only then.
  let others: Hit[] = [];
  if (places.includes("logs")) {
    // One deep look at the disk, in place of a shallow one for the logs and another for the rest.
    if (places.includes("replies") || places.includes("commands")) await store.check("everything");
    const { searchLogs } = await import("lib/handoff/search.ts");
    others = await searchLogs(store, pattern, filter, workingDirIfAny());
  }
  const detailed = places.filter((place) => place === "output" || place === "edits");
  if (detailed.length > 0) {
    const { DetailSearch } = await import("lib/store/detail_search.ts");
    others = others.concat(await store.part(DetailSearch).hits(pattern, detailed, filter));
  }
  const indexed = places.filter((place) => place !== "logs" && place !== "output" && place !== "edits");
  return await store.part(LiteralSearch).hits(pattern, indexed, { ...filter, limit, others });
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
