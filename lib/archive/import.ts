import { requireAgent } from "../agents/registry.ts";
import { accountOf, existingHomes } from "../agents/shared/homes.ts";
import { UserError } from "../core/errors.ts";
import { readBytes, statOf, writeAtomic } from "../core/files.ts";
import { asText } from "../core/json.ts";
import { absolute, homeDir, isAbsolute, isWithin, sessionsFile, withTilde } from "../core/paths.ts";
import { maskSecrets } from "../core/secrets/mask.ts";
import { clip } from "../core/text.ts";
import { rowFor } from "../index/session_row.ts";
import { isDeleted, setDeleted } from "../marks/deletions.ts";
import { replaceRows } from "../marks/jsonl_file.ts";
import { commit, copyFile, openCopy, setAside, withScratch } from "../marks/kept/folder.ts";
import { damageIn, type Manifest, type Pack, writePack } from "../marks/kept/pack.ts";
import { mergeRows, type SessionRow, withSessionsLock } from "../marks/rows.ts";
import { gather, pathAmong } from "./gather.ts";
import { byPath, compare, keepingOf } from "./parts.ts";
import { type Keepable, presentFiles } from "./present.ts";

/** `extended`: the bundle continues a session that is here. `known`: it adds nothing to the conversation. */
export type Arrival = "new" | "extended" | "known";

const MAX_TEXT_LENGTH = 10_000;

/**
 * Adds a bundle's sessions to the archive, and their stars and notes to sessions.jsonl: all of them or none.
 * The agents' own files are not touched. `local` has those of the sessions that are known here.
 */
export function importSessions(
  packs: Pack[],
  local: Map<string, Keepable>,
  revive: boolean,
): Promise<Map<string, Arrival>> {
  return withScratch(async (scratch) => {
    const arrivals = new Map<string, Arrival>();
    const staged = (id: string): string => `${scratch}/${id}.pack`;
    for (const pack of packs) {
      const { id } = pack.manifest;
      if (!revive && isDeleted(id)) throw new UserError(`${id} was deleted here with xd; --revive brings it back`);
      const session = local.get(id);
      if (!session) await writePack(staged(id), localManifest(pack.manifest), pack.parts);
      arrivals.set(id, session ? await stageMerged(staged(id), pack, session) : "new");
    }
    // A copy that the index does not know is unreadable, or came from another import a moment ago.
    for (const id of arrivals.keys()) if (!local.has(id) && statOf(copyFile(id))) setAside(id);
    await withSessionsLock(() => {
      const rows = `${scratch}/rows`;
      writeAtomic(rows, readBytes(sessionsFile()) ?? "");
      for (const { manifest } of packs) {
        replaceRows(rows, manifest.id, (stored) => [mergedRow(manifest, mergeRows(stored), local.get(manifest.id))]);
      }
      // Up to this write nothing has changed, and the renames after it need no space.
      writeAtomic(sessionsFile(), readBytes(rows)!);
      for (const [id, arrival] of arrivals) if (arrival !== "known") commit(staged(id), id);
      for (const id of revive ? arrivals.keys() : []) setDeleted(id, false);
    });
    return arrivals;
  });
}

/** Packs the longer of each file, and refuses a conversation that went another way here. */
async function stageMerged(staged: string, incoming: Pack, session: Keepable): Promise<Arrival> {
  const { id, tool, home, hash } = session;
  const conflict = new UserError(`${hash} is here already, with a different conversation; both stay as they are`);
  if (incoming.manifest.tool !== tool) throw conflict;
  const keeping = keepingOf(tool);
  using copy = openCopy(copyFile(id));
  const here = await gather(session, await presentFiles(session), copy);
  const parts = byPath(here.parts);
  const transcript = session.transcript ?? (here.parts[0] && `${home}/${here.parts[0].path}`);
  let isExtended = false;
  for (const part of incoming.parts) {
    const damage = await damageIn(part);
    if (damage) throw damage;
    const path = pathAmong(parts, part.path, { ...session, transcript });
    const own = parts.get(path);
    if (own && !keeping.isTranscript(path)) continue;
    const relation = own ? await compare(part.content(), own.content()) : "longer";
    if (relation === "different") throw conflict;
    if (relation !== "longer") continue;
    parts.set(path, { ...part, path });
    isExtended = true;
  }
  if (!isExtended) return "known";
  if (here.leavesOut && !here.damage) throw conflict;
  const { name = incoming.manifest.name, title = incoming.manifest.title } = here.manifest;
  const updated = Math.max(here.parts.length > 0 ? here.manifest.updated : 0, incoming.manifest.updated);
  await writePack(staged, { ...here.manifest, name, title, updated }, [...parts.values()]);
  return here.parts.length > 0 ? "extended" : "new";
}

/** The manifest for this machine. The bundle never chooses a home: it gets the account of its name, or the active one. */
function localManifest({ id, tool, home, updated, dir, name, title, carried }: Manifest): Manifest {
  const agent = requireAgent(tool);
  const wanted = accountOf(agent, absolute(home, homeDir()));
  const account = existingHomes(agent).find((each) => accountOf(agent, each) === wanted);
  const theirs = asText(carried?.homeDir);
  const mapped = dir && theirs && theirs !== "/" && isWithin(dir, theirs) ? homeDir() + dir.slice(theirs.length) : dir;
  return {
    id,
    tool,
    home: withTilde(account ?? agent.activeHome()),
    updated: Math.min(Math.max(updated, 0), Date.now()),
    dir: mapped && isAbsolute(mapped) ? absolute(mapped) : undefined,
    name: carriedText(name),
    title: carriedText(title),
  };
}

function carriedText(value: unknown): string | undefined {
  return asText(value) && clip(value as string, MAX_TEXT_LENGTH);
}

/** What is stored here stands; the bundle adds a star, a note or a summary where there is none. */
function mergedRow(incoming: Manifest, stored: SessionRow | undefined, session: Keepable | undefined): SessionRow {
  const { starred, note, modelSummary, detail, moved } = incoming.carried ?? {};
  const { id, tool, home, dir, updated } = localManifest(incoming);
  const arrived = {
    id,
    tool,
    home: absolute(home, homeDir()),
    dir,
    updated,
    starred: false,
    headless: false,
    kept: true,
  };
  const row = stored ?? rowFor(session ?? arrived);
  const [summary, details] = [modelSummary, detail].map((text) => maskSecrets(carriedText(text) ?? "") || undefined);
  return {
    ...row,
    ...!session && (moved === true || dir !== incoming.dir) && { moved_to: dir },
    ...summary && !row.summary_source && { summary, summary_source: "model", detail: details },
    starred: row.starred === true || starred === true,
    note: asText(row.note) ?? carriedText(note) ?? null,
  };
}
