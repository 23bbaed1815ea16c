// Applies the other side's offers to the rows and to the list of deletions.
import { canBeKept } from "../agents/registry.ts";
import { arrivalRow, carriedText, pinned } from "../archive/whereabouts.ts";
import { statOf } from "../core/files.ts";
import { asInteger, asText } from "../core/json.ts";
import { maskSecrets } from "../core/secrets/mask.ts";
import { GRACE_DAYS, type Session, sessionKey, type SessionName } from "../core/session.ts";
import { noteDeletedRecords, setDeleted } from "../marks/deletions.ts";
import { copyFile, setStarMark } from "../marks/kept/folder.ts";
import { rowFor, type SessionRow, writeRows } from "../marks/rows.ts";
import { isBehind } from "./files.ts";
import type { Entry } from "./ledger.ts";
import { DELETED, laterMarks, type Marks, stampsOf, withMarks } from "./marks.ts";
import type { Offer } from "./messages.ts";
import type { Receiving } from "./receiver.ts";
import { StoredMarks } from "./survey.ts";

/** Made and used while the lock of the rows is held. */
export class MarkChanges {
  readonly #stored: StoredMarks;
  readonly #rows = new Map<string, SessionRow>();
  readonly #deleted: SessionName[] = [];
  readonly #revived: SessionName[] = [];

  constructor(private readonly context: Receiving) {
    this.#stored = new StoredMarks(context.ledger);
  }

  /** Returns whether the session may also take the offer's files. */
  take(offer: Offer): boolean {
    const { ledger, survey } = this.context;
    const key = sessionKey(offer.manifest);
    const session = survey.sessions.get(key);
    const ours = this.#stored.stamp(key, session !== undefined);
    const entry = ledger.sessions[key];
    const later = laterMarks(offer.marks, ours, entry.stamps);
    if (later[DELETED]?.[1] && session && !session.removedAt && isInUseSince(later[DELETED][0], session, ours)) {
      later[DELETED] = [later[DELETED][0] + 1, null];
    }
    const { [DELETED]: deletion, ...marks } = { ...ours, ...later };
    const [wasDeleted, isDeleted] = [Boolean(ours[DELETED]?.[1]), Boolean(deletion?.[1])];
    entry.seen = undefined;
    if (deletion) Object.assign(entry.stamps, stampsOf({ [DELETED]: deletion }));
    if (isDeleted && !wasDeleted) this.#delete(offer, session);
    if (isDeleted || (offer.isBare && !session) || (entry.loss === "removed" && (!session || session.removedAt))) {
      return false;
    }

    const takesFiles = isWelcome(offer, entry, marks);
    if (!session && !takesFiles) return false;
    if (wasDeleted) this.#revived.push(offer.manifest);
    const stored = this.#stored.row(key);
    const before = stored ?? (session && rowFor(session));
    let row = before ?? this.#firstRow(offer);
    if (Object.keys(later).length > 0) row = { ...withMarks(row, marks), deleted_at: undefined };
    if (session && !offer.isBare) {
      row = this.#withFacts(row, session, offer, takesFiles && isBehind(entry, offer.files));
    }
    if (JSON.stringify(row) !== JSON.stringify(before)) {
      this.#rows.set(key, row);
      this.context.note(key, session && !wasDeleted ? "updated" : "new");
    }
    Object.assign(entry.stamps, stampsOf(later));
    return takesFiles;
  }

  #delete({ manifest, records }: Offer, session: Session | undefined): void {
    const key = sessionKey(manifest);
    noteDeletedRecords(manifest, records);
    const row = this.#stored.row(key) ?? (session && rowFor(session));
    if (row) {
      this.#rows.set(key, { ...row, deleted_at: session?.removedAt ?? Math.max(Date.now(), session?.updated ?? 0) });
    } else if (!statOf(copyFile(manifest))) this.#deleted.push(manifest);
    if (!session || session.removedAt) return;
    this.context.note(key, "deleted");
    this.context.report.notes.push(
      `${session.hash} was deleted on another machine; for ${GRACE_DAYS} days, xs ${session.hash} brings it back`,
    );
  }

  #firstRow({ manifest }: Offer): SessionRow {
    const { host, firstPrompt, prompts, headless } = manifest.carried ?? {};
    return {
      ...arrivalRow(this.context.store.settings, manifest, true),
      ...this.context.hostFields(asText(host)),
      summary: maskSecrets(carriedText(firstPrompt) ?? "") || null,
      prompts: asInteger(prompts),
      headless: headless === true || undefined,
      host_name: carriedText(manifest.name),
      host_title: carriedText(manifest.title),
    };
  }

  /** Some agents keep a session's name outside its files. The machine on which it began knows that best. */
  #withFacts(row: SessionRow, session: Session, { manifest }: Offer, isContinued: boolean): SessionRow {
    const name = carriedText(manifest.name);
    const isTrusted = !session.name ||
      (session.name === row.host_name && (isContinued || row.host_id === this.context.peerId));
    const named = name && name !== session.name && isTrusted ? { ...row, host_name: name } : row;
    return isContinued ? pinned(named, session, manifest) : named;
  }

  save(): void {
    setDeleted(this.#revived, false);
    writeRows(this.#rows);
    setDeleted(this.#deleted, true);
    for (const { tool = "claude", session_id: id, starred } of this.#rows.values()) {
      if (canBeKept(tool)) setStarMark({ tool, id }, starred === true);
    }
  }
}

/** A session that expired or was pruned here comes back only if it has gone on, or has a star. */
function isWelcome({ manifest }: Offer, { loss, updated = 0 }: Entry, marks: Marks): boolean {
  return !loss || Boolean(marks.starred?.[1]) || (loss === "expired" && manifest.updated > updated);
}

/** Whoever deleted a session elsewhere cannot have meant what was said in it afterwards, or a star that came later. */
function isInUseSince(time: number, { updated = 0, transcript, kept }: Session, { starred, note }: Marks): boolean {
  return (Boolean(transcript || kept) && updated > time) || [starred, note].some((mark) => mark?.[1] && mark[0] > time);
}
