import type { Keeping } from "../agents/agent.ts";
import { requireAgent } from "../agents/registry.ts";
import { accountOf, activeHome, distinctFolders, homesInScope } from "../agents/shared/homes.ts";
import { UserError } from "../core/errors.ts";
import { readBytes, statOf, writeAtomic } from "../core/files.ts";
import { asText } from "../core/json.ts";
import { absolute, homeDir, isAbsolute, isWithin, sessionsFile, withTilde } from "../core/paths.ts";
import { maskSecrets } from "../core/secrets/mask.ts";
import { type Session, sessionKey } from "../core/session.ts";
import { clip } from "../core/text.ts";
import { isDeleted, setDeleted } from "../marks/deletions.ts";
import { replaceRows } from "../marks/jsonl_file.ts";
import { commit, copyFile, openCopy, saveEarlierCopy, withScratch } from "../marks/kept/folder.ts";
import { damageIn, type Manifest, type Pack, type Part, writePack } from "../marks/kept/pack.ts";
import { mergeRows, rowFor, type SessionRow, tagsOf, withNote, withRowsLock, withTags } from "../marks/rows.ts";
import type { Store } from "../store/store.ts";
import { gather, pathAmong } from "./gather.ts";
import { maskedPart } from "./masked_parts.ts";
import { byPath, compare, keepingOf, sizeOf } from "./parts.ts";
import { presentFiles } from "./present.ts";

/** `extended`: the bundle continues a session that is here. `known`: it adds nothing to the conversation. */
export type Arrival = "new" | "extended" | "known";

const MAX_TEXT_LENGTH = 10_000;

/**
 * Adds a bundle's sessions to the archive, and their stars and notes to sessions.jsonl: all of them or none.
 * The agents' own files are not touched. The result is in the order of `packs`.
 */
export async function importSessions(store: Store, packs: Pack[], revive: boolean): Promise<Arrival[]> {
  const keys = packs.map(({ manifest }) => sessionKey(manifest));
  const known = [
    ...await store.sessions({ keys, withUnlisted: true }, "everything"),
    ...await store.sessions({ keys, withUnlisted: true, removed: true }),
  ];
  // A session that only a hook tells of has nothing to merge with.
  const local = keys.map((key) =>
    known.find((each) => sessionKey(each) === key && (each.transcript || each.kept || each.prompts))
  );
  return withScratch(async (scratch) => {
    const arrivals: Arrival[] = [];
    for (const [nth, pack] of packs.entries()) {
      const [{ manifest }, session] = [pack, local[nth]];
      if (!revive && (isDeleted(manifest) || session?.removedAt)) {
        throw new UserError(`${manifest.id} was deleted here; --revive brings it back`);
      }
      if (!session) await writePack(`${scratch}/${nth}`, localManifest(store, manifest), pack.parts);
      arrivals.push(session ? await stageMerged(store, `${scratch}/${nth}`, pack, session) : "new");
    }
    // A copy that the index does not know is unreadable, or came from another import a moment ago.
    for (const [nth, { manifest }] of packs.entries()) {
      if (!local[nth] && statOf(copyFile(manifest))) saveEarlierCopy(copyFile(manifest), false);
    }
    await withRowsLock(() => {
      const rows = `${scratch}/rows`;
      writeAtomic(rows, readBytes(sessionsFile()) ?? "");
      packs.forEach(({ manifest }, nth) =>
        replaceRows(rows, manifest, (stored) => [mergedRow(store, manifest, mergeRows(stored), local[nth])])
      );
      // Up to this write nothing has changed, and the renames after it need no space.
      writeAtomic(sessionsFile(), readBytes(rows)!);
      for (const [nth, { manifest }] of packs.entries()) {
        if (arrivals[nth] !== "known") commit(`${scratch}/${nth}`, copyFile(manifest));
        if (revive) setDeleted(manifest, false);
      }
    });
    store.outdate();
    return arrivals;
  });
}

/** Packs the longer of each file, and refuses a conversation that went another way here. */
async function stageMerged(store: Store, staged: string, incoming: Pack, session: Session): Promise<Arrival> {
  const { tool, home, hash } = session;
  const conflict = new UserError(`${hash} is here already, with a different conversation; both stay as they are`);
  const keeping = keepingOf(tool);
  using copy = openCopy(copyFile(session));
  const here = await gather(session, await presentFiles(store, session), copy);
  const parts = byPath(here.parts);
  const transcript = session.transcript ?? (here.parts[0] && `${home}/${here.parts[0].path}`);
  let isExtended = false;
  for (const part of incoming.parts) {
    const damage = await damageIn(part);
    if (damage) throw damage;
    const path = pathAmong(parts, part.path, { ...session, transcript });
    const own = parts.get(path);
    if (own && !keeping.isTranscript(path)) continue;
    const longer = own ? await continuation(own, part, keeping) : part;
    if (longer === "different") throw conflict;
    if (!longer) continue;
    parts.set(path, { ...longer, path });
    isExtended = true;
  }
  if (!isExtended) return "known";
  if (here.leftOut && !here.damage) throw conflict;
  const { name = incoming.manifest.name, title = incoming.manifest.title } = here.manifest;
  const updated = Math.max(here.parts.length > 0 ? here.manifest.updated : 0, incoming.manifest.updated);
  await writePack(staged, { ...here.manifest, name, title, updated }, [...parts.values()]);
  return here.parts.length > 0 ? "extended" : "new";
}

/** Our file followed by what the incoming one adds, or undefined if it adds nothing. Either of them may be masked. */
async function continuation(own: Part, incoming: Part, keeping: Keeping): Promise<Part | "different" | undefined> {
  const relation = await compare(incoming.content(), own.content());
  if (relation !== "different") return relation === "longer" ? incoming : undefined;
  const [ownMasked, incomingMasked] = [own, incoming].map((part) => maskedPart(part, keeping));
  const maskedRelation = await compare(incomingMasked.content(), ownMasked.content());
  if (maskedRelation !== "longer") return maskedRelation === "different" ? "different" : undefined;
  async function* content(): AsyncGenerator<Uint8Array> {
    let known = await sizeOf(ownMasked);
    yield* own.content();
    for await (const chunk of incomingMasked.content()) {
      yield chunk.subarray(Math.max(0, known));
      known -= chunk.length;
    }
  }
  return { ...incoming, content };
}

/**
 * The manifest for this machine. The bundle never chooses a home: it gets the account of its name, or the active one.
 */
function localManifest(store: Store, { id, tool, home, updated, dir, name, title, carried }: Manifest): Manifest {
  const agent = requireAgent(tool);
  const wanted = accountOf(agent.homes, absolute(home, homeDir()));
  const account = distinctFolders(homesInScope(agent, store.settings, [])).find((each) =>
    accountOf(agent.homes, each) === wanted
  );
  const theirs = asText(carried?.homeDir);
  const mapped = dir && theirs && theirs !== "/" && isWithin(dir, theirs) ? homeDir() + dir.slice(theirs.length) : dir;
  return {
    id,
    tool,
    home: withTilde(account ?? activeHome(agent.homes)),
    updated: Math.min(Math.max(updated, 0), Date.now()),
    dir: mapped && isAbsolute(mapped) ? absolute(mapped) : undefined,
    name: carriedText(name),
    title: carriedText(title),
  };
}

function carriedText(value: unknown): string | undefined {
  return asText(value) && clip(value as string, MAX_TEXT_LENGTH);
}

/** What is stored here stands; the bundle adds tags, and a star, a note or a summary where there is none. */
function mergedRow(
  store: Store,
  incoming: Manifest,
  stored: SessionRow | undefined,
  session: Session | undefined,
): SessionRow {
  const { starred, note, tags, modelSummary, detail, moved } = incoming.carried ?? {};
  const { id, tool, home, dir, updated } = localManifest(store, incoming);
  const row = withTags(
    stored ?? rowFor(session ?? { id, tool, hash: id, home: absolute(home, homeDir()), dir, updated }),
    tagsOf({ tags }).map((tag) => clip(tag, MAX_TEXT_LENGTH)),
  );
  const [summary, details] = [modelSummary, detail].map((text) => maskSecrets(carriedText(text) ?? "") || undefined);
  return {
    // If there is a note here, the bundle's joins the earlier ones.
    ...withNote(withNote(row, carriedText(note) ?? null), asText(row.note) ?? carriedText(note) ?? null),
    ...!session && (moved === true || dir !== incoming.dir) && { moved_to: dir },
    ...summary && !row.summary_source && { summary, summary_source: "model", detail: details },
    // Only a star rescues a session whose transcript was deleted.
    starred: row.starred === true || starred === true || session?.removedAt !== undefined,
  };
}
