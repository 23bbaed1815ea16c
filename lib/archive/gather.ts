import type { Keeping } from "../agents/agent.ts";
import { findAgent, retentionOf } from "../agents/registry.ts";
import { statOf } from "../core/files.ts";
import { withTilde } from "../core/paths.ts";
import type { Session } from "../core/session.ts";
import { DAY } from "../core/time.ts";
import { inspect } from "../marks/kept/folder.ts";
import { Damage, damageIn, type Manifest, type PackedPart, type Part, type Version } from "../marks/kept/pack.ts";
import { isStartOf } from "./continued.ts";
import { afterFirstLine, byPath, compare, fileOf, keepingOf, onlyGrows, placeOf, sizeOf } from "./parts.ts";
import type { Present } from "./present.ts";

const [NEWLINE, CLOSING_BRACE] = [0x0a, 0x7d];

/** The most complete version of a session that the agent's files and the kept copy give together. */
export interface Gathered extends Version {
  /** Set if the kept copy holds something that `parts` lack. It says how the old copy must be saved. */
  leftOut?: "superseded" | "set aside";
  /** True if the kept copy came from another machine, and has later messages that the agent's files still lack. */
  isAhead: boolean;
  damage?: Damage;
  /** For those of `parts` that have only grown, the kept file that can be continued. */
  starts?: Map<Part, PackedPart>;
}

/** The path under which `parts` have a kept file, or would have it. The agent may have moved or compressed it. */
export function pathAmong(keeping: Keeping, parts: Map<string, Part>, path: string, session: Session): string {
  if (parts.has(path) || !session.transcript) return path;
  const placed = placeOf(keeping, path, session);
  return keeping.unpack?.(session.home, placed)?.path ?? placed;
}

/** True if a kept file that the agent lacks should stay, because the user cannot have deleted it on purpose. */
export function outlivesAgents(kept: Part, manifest: Manifest, session: Session): boolean {
  if (!session.transcript || kept.ancestor || manifest.signature === undefined) return true;
  if (findAgent(session.tool)?.sweeps?.(kept.path)) return true;
  const { days, byCount } = retentionOf(session);
  return byCount || Date.now() >= Math.min(kept.born ?? 0, manifest.updated) + days * DAY;
}

/** True if the copy was imported after the agent's file last changed. Only then may it be ahead of that file. */
export function isImportedSince(copy: Deno.FsFile, manifest: Manifest, file: string): boolean {
  const info = statOf(file);
  const changed = Math.max(info?.mtime?.getTime() ?? 0, info?.ctime?.getTime() ?? 0);
  return manifest.signature === undefined && changed <= (copy.statSync().mtime?.getTime() ?? 0);
}

/** A crash or a full disk leaves nothing, zeros or half a record. Nobody who edits a transcript does. */
export async function isTorn(part: Part): Promise<boolean> {
  let last: number | undefined;
  for await (const chunk of part.content()) {
    if (chunk.includes(0)) return true;
    last = chunk.at(-1) ?? last;
  }
  return last !== NEWLINE && last !== CLOSING_BRACE;
}

/**
 * The agent's present files win over kept ones, because the user may have cut a secret out of them.
 * The parts can be read for as long as `copy` is open.
 */
export async function gather(session: Session, present: Present, copy: Deno.FsFile | undefined): Promise<Gathered> {
  const { id, tool, home, dir, name, agentTitle: title, updated = 0 } = session;
  const keeping = await keepingOf(tool);
  const parts = byPath(present.parts);
  const found = copy && inspect(copy);
  const earlier = found instanceof Damage ? undefined : found;
  let damage = found instanceof Damage ? found : undefined;
  let [losesText, isAhead, isAccident] = [false, false, false];
  if (session.transcript && earlier?.manifest.overrules === present.signature) {
    const placed = earlier.parts.map((kept) => ({ ...kept, path: pathAmong(keeping, parts, kept.path, session) }));
    return { manifest: { ...earlier.manifest, overrules: undefined }, parts: placed, isAhead: true };
  }

  const starts = new Map<Part, PackedPart>();
  for (const kept of earlier?.parts ?? []) {
    const path = pathAmong(keeping, parts, kept.path, session);
    const now = parts.get(path);
    if (now && await isStartOf(kept, now)) {
      starts.set(now, kept);
      continue;
    }
    if (now && !onlyGrows(keeping, path)) {
      // A file that is not only appended to changes all the time, so only a smaller size can show a loss. An agent's
      // JSON notes on a session are an exception: they also shrink in ordinary use.
      const isNotes = path.endsWith(".json") && !keeping.dump && !keeping.isTranscript(path);
      losesText ||= await sizeOf(now) < kept.size && (!isNotes || await isTorn(now));
      continue;
    }
    const flaw = await damageIn(kept);
    damage ??= flaw;
    const relation = !flaw && now && await compare(now.content(), kept.content());
    if (flaw || relation === "same" || relation === "longer") continue;
    if (now && relation === "different" && keeping.rewritesFirstLine) {
      const below = await compare(afterFirstLine(now.content()), afterFirstLine(kept.content()));
      if (below === "same" || below === "longer") continue;
    }
    const continues = relation === "shorter" &&
      isImportedSince(copy!, earlier!.manifest, fileOf(keeping, path, session));
    isAhead ||= continues;
    if (now ? continues : outlivesAgents(kept, earlier!.manifest, session)) parts.set(path, { ...kept, path });
    else losesText = true;
    isAccident ||= !!now && !continues && await isTorn(now);
  }
  // An imported copy, or a copy made by 1.0, may hold a conversation that the agent never had.
  const wasAgents = !earlier || earlier.manifest.followsAgent || earlier.manifest.spare;
  const latest = isAhead || !session.transcript ? earlier?.manifest.updated ?? updated : updated;
  return {
    manifest: { id, tool, home: withTilde(home), updated: Math.floor(latest), dir, name, title },
    parts: [...parts.values()],
    leftOut: losesText || damage ? wasAgents && !isAccident ? "superseded" : "set aside" : undefined,
    isAhead,
    damage,
    starts,
  };
}
