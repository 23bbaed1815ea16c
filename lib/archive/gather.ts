import { withTilde } from "../core/paths.ts";
import { warn } from "../core/warnings.ts";
import type { Session } from "../index/query/sessions.ts";
import { copyFile, damageReport, inspect } from "../marks/kept/folder.ts";
import { Damage, damageIn, type Manifest } from "../marks/kept/pack.ts";
import { byPath, compare, keepingOf, onlyGrows, type Part, placeOf } from "./parts.ts";
import type { Keepable, Present } from "./present.ts";

/** The best that there is of a session, from the agent's files and the kept copy together. */
export interface Gathered {
  manifest: Manifest;
  parts: Part[];
  /** The kept copy holds something that `parts` do not. */
  leavesOut: boolean;
  damage?: Damage;
}

/** The path under which `parts` have a kept file, or would have it. The agent may have moved or compressed it. */
export function pathAmong(parts: Map<string, Part>, path: string, session: Session): string {
  if (parts.has(path) || !session.transcript) return path;
  const keeping = keepingOf(session.tool);
  const placed = placeOf(keeping, path, session);
  return keeping.unpack?.(session.home, placed)?.path ?? placed;
}

/**
 * A kept file stays when the agent has deleted it or cut it short, or has changed it without any newer message.
 * The parts can be read for as long as `copy` is open.
 */
export async function gather(session: Keepable, present: Present, copy: Deno.FsFile | undefined): Promise<Gathered> {
  const { id, tool, home, dir, name, agentTitle: title, updated = 0 } = session;
  const keeping = keepingOf(tool);
  const parts = byPath(present.parts);
  const found = copy && inspect(copy);
  const earlier = found instanceof Damage ? undefined : found;
  let damage = found instanceof Damage ? found : undefined;
  let leavesOut = false;
  // Without a prompt, `updated` is only the time of a file, which may hold nothing readable.
  const hasMovedOn = !earlier || (session.started !== undefined && updated > earlier.manifest.updated);

  for (const kept of earlier?.parts ?? []) {
    const path = pathAmong(parts, kept.path, session);
    const now = parts.get(path);
    if (now && !onlyGrows(keeping, path)) continue;
    const flaw = await damageIn(kept);
    damage ??= flaw;
    if (flaw) continue;
    const relation = now ? await compare(now.content(), kept.content()) : "shorter";
    if (relation === "shorter" || (relation === "different" && !hasMovedOn)) parts.set(path, { ...kept, path });
    else if (relation === "different") leavesOut = true;
  }
  if (damage) warn(damageReport(copyFile(id), damage));
  const latest = hasMovedOn ? updated : earlier.manifest.updated;
  const manifest = { id, tool, home: withTilde(home), updated: Math.floor(latest), dir, name, title };
  return { manifest, parts: [...parts.values()], leavesOut: leavesOut || damage !== undefined, damage };
}
