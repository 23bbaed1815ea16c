import { UserError } from "../core/errors.ts";
import { asText } from "../core/json.ts";
import { maskSecrets } from "../core/secrets/mask.ts";
import { type Session, sessionKey } from "../core/session.ts";
import { isDeleted, setDeleted } from "../marks/deletions.ts";
import type { Manifest, Pack } from "../marks/kept/pack.ts";
import { readRows, rowFor, type SessionRow, tagsOf, withNote, withRowsLock, withTags } from "../marks/rows.ts";
import type { Store } from "../store/store.ts";
import { type Arrival, Intake, type IntakeRules } from "./intake.ts";
import { arrivalRow, carriedText, localManifest, pinned } from "./whereabouts.ts";

/**
 * Adds a bundle's sessions to the archive, and their stars and notes to sessions.jsonl: all of them or none.
 * The result is in the order of `packs`.
 */
export async function importSessions(store: Store, packs: Pack[], revive: boolean): Promise<Arrival[]> {
  const keys = packs.map(({ manifest }) => sessionKey(manifest));
  const known = [
    ...await store.sessions({ keys, withUnlisted: true }, "everything"),
    ...await store.sessions({ keys, withUnlisted: true, removed: true }),
  ];
  // A session that is known only from a hook has no files to merge with.
  const byKey = Map.groupBy(known.filter(({ transcript, kept, prompts }) => transcript || kept || prompts), sessionKey);
  const local = keys.map((key) => byKey.get(key)?.[0]);
  const rules: IntakeRules = {
    prefers: "ours",
    isSplitOff: async (name) => keys.includes(sessionKey(name)) || await store.session(name) !== undefined,
  };
  const arrivals: Arrival[] = [];
  const fill = async (intake: Intake): Promise<void> => {
    const inOrder = [...packs.entries()].sort(([, a], [, b]) => a.manifest.id < b.manifest.id ? -1 : 1);
    for (const [nth, { manifest, parts }] of inOrder) {
      if (!revive && (isDeleted(manifest) || local[nth]?.removedAt)) {
        throw new UserError(`${manifest.id} was deleted here; --revive brings it back`);
      }
      arrivals[nth] = await intake.add({ manifest: localManifest(store.settings, manifest), parts }, local[nth], rules);
      if (arrivals[nth].outcome === "waiting") throw new UserError(`${local[nth]!.hash} is open; end it first`);
    }
  };
  await Intake.run(store, fill, () => {
    const { rows } = readRows();
    return new Map(packs.map(({ manifest }, nth) => {
      const session = local[nth];
      const stored = JSON.parse(rows.get(keys[nth]) ?? "null");
      const row = session ? stored ?? rowFor(session) : { ...arrivalRow(store.settings, manifest), ...stored };
      const isContinued = session && arrivals[nth].outcome !== "known";
      return [keys[nth], withCarried(isContinued ? pinned(row, session, manifest) : row, manifest, session)];
    }));
  });
  if (revive) await withRowsLock(() => setDeleted(packs.map(({ manifest }) => manifest), false));
  store.outdate();
  return arrivals;
}

/** The row that is stored here wins. The bundle adds its tags, and a star, a note or a summary where there is none. */
function withCarried(stored: SessionRow, incoming: Manifest, session: Session | undefined): SessionRow {
  const { starred, note, tags, modelSummary, detail } = incoming.carried ?? {};
  const row = withTags(stored, tagsOf({ tags }).map((tag) => carriedText(tag)!));
  const [summary, details] = [modelSummary, detail].map((text) => maskSecrets(carriedText(text) ?? "") || undefined);
  return {
    // If there is a note here, the bundle's joins the earlier ones.
    ...withNote(withNote(row, carriedText(note) ?? null), asText(row.note) ?? carriedText(note) ?? null),
    ...summary && !row.summary_source && { summary, summary_source: "model", detail: details },
    // Only a star rescues a session whose transcript was deleted.
    starred: row.starred === true || starred === true || session?.removedAt !== undefined,
    deleted_at: undefined,
  };
}
