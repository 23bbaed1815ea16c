// Takes in what the other side offers: first the marks, then the files that add to ours.
import { checkNames, Limits } from "../archive/bundle.ts";
import { withExactFiles } from "../archive/exact.ts";
import { Intake, type IntakeRules } from "../archive/intake.ts";
import { portableName, slice } from "../archive/parts.ts";
import { localManifest } from "../archive/whereabouts.ts";
import { messageOf, UserError } from "../core/errors.ts";
import { asInteger, asObject } from "../core/json.ts";
import { sessionKey } from "../core/session.ts";
import { fingerprint } from "../core/text.ts";
import { copyFile, isDiskFull } from "../marks/kept/folder.ts";
import { type Pack, type Part, readPack } from "../marks/kept/pack.ts";
import { type SessionRow, withRowsLock } from "../marks/rows.ts";
import { Store } from "../store/store.ts";
import { stemOf } from "../store/types.ts";
import { beginsWith, byName, isBehind, pathStampOf, verified } from "./files.ts";
import type { Entry, FileState, Ledger } from "./ledger.ts";
import { type Listing, malformed, type Offer, type Want } from "./messages.ts";
import { MarkChanges } from "./receive_marks.ts";
import type { Change, Report } from "./report.ts";
import type { Survey } from "./survey.ts";

/** The ledger remembers at most this many versions of a session on other machines that add nothing to ours. */
const SETTLED_VERSIONS = 4;

/** What a `Receiver` needs from the side on which it runs. */
export interface Receiving {
  store: Store;
  ledger: Ledger;
  survey: Survey;
  report: Report;
  peerId: string;
  /** Counts a change to a session. */
  note(key: string, change: Change): void;
  /** The fields of the row of a session that began on this machine. */
  hostFields(id: string | undefined): Partial<SessionRow>;
}

export class Receiver {
  /** The other side's digests, by the fingerprint of each key. */
  readonly #digests = new Map<number, number>();
  /** The offers whose files were asked for. */
  readonly #awaited = new Map<string, Offer>();

  constructor(private readonly context: Receiving) {}

  /** Those of these sessions that may differ from ours. */
  wanted(listed: Listing["sessions"]): number[] {
    const { ledger, survey } = this.context;
    const keys = new Map([...Object.keys(ledger.sessions), ...survey.skipped].map((key) => [fingerprint(key), key]));
    return listed.flatMap(([print, digest, isBare]) => {
      this.#digests.set(print, digest);
      const key = keys.get(print);
      if (key === undefined) return isBare ? [] : print;
      const entry = ledger.sessions[key];
      return survey.skipped.has(key) || entry.digest === digest || entry.settled?.includes(this.#pairOf(key))
        ? []
        : print;
    });
  }

  #pairOf(key: string): number {
    return fingerprint(`${this.context.ledger.sessions[key].digest} ${this.#digests.get(fingerprint(key))}`);
  }

  /** Remembers that the other side's version adds nothing, so that it is not fetched at every sync. */
  #settle(key: string): void {
    const entry = this.context.ledger.sessions[key];
    entry.settled = [...entry.settled ?? [], this.#pairOf(key)].slice(-SETTLED_VERSIONS);
  }

  async accept(offered: Offer[]): Promise<Want[]> {
    const { ledger, survey } = this.context;
    const offers = offered.filter(({ manifest }) => !survey.skipped.has(sessionKey(manifest)));
    const stampsOf = ({ manifest }: Offer): string => JSON.stringify(ledger.sessions[sessionKey(manifest)]?.stamps);
    const before = offers.map(stampsOf);
    const takesFiles = await withRowsLock(() => {
      const changes = new MarkChanges(this.context);
      const taken = offers.map((offer) => changes.take(offer));
      changes.save();
      return taken;
    });
    const wants: Want[] = [];
    for (const [nth, offer] of offers.entries()) {
      const key = sessionKey(offer.manifest);
      const want = takesFiles[nth] ? await this.#want(key, offer) : undefined;
      if (want) wants.push(want);
      else if (stampsOf(offer) === before[nth]) this.#settle(key);
    }
    ledger.touch();
    ledger.save();
    return wants;
  }

  async #want(key: string, offer: Offer): Promise<Want | undefined> {
    const { store, ledger, survey } = this.context;
    const [entry, session] = [ledger.sessions[key], survey.sessions.get(key)];
    const knownEdits = [...new Set([...entry.knownEdits ?? [], ...offer.knownEdits])].sort();
    if (knownEdits.length > 0) entry.knownEdits = knownEdits;
    if (offer.edits.length < knownEdits.length || offer.files.length === 0) return undefined;
    if (!isBehind(entry, offer.files)) {
      if (knownEdits.length > 0) entry.edits = knownEdits;
      return undefined;
    }
    const has = offer.files.filter(({ name }) => entry.dropped?.includes(name));
    let isAdding = false;
    const compareWith = async (own: Map<string, Part>): Promise<void> => {
      for (const theirs of offer.files.filter((file) => !has.includes(file))) {
        const [part, state] = [own.get(theirs.name), entry.files?.find(({ name }) => name === theirs.name)];
        const isHeld = part && state &&
          (state.hash === theirs.hash || (state.size > theirs.size && await beginsWith(part, theirs)));
        if (part && state) has.push(isHeld ? theirs : state);
        isAdding ||= !isHeld && (theirs.isTranscript || !state);
      }
    };
    if (session && entry.files) await withExactFiles(store, session, (version) => compareWith(byName(version)));
    else isAdding = true;
    if (!isAdding) return undefined;
    this.#awaited.set(key, offer);
    return { key, has };
  }

  async store(file: Deno.FsFile): Promise<void> {
    const pack = readPack(file);
    const key = sessionKey(pack.manifest);
    const offer = this.#awaited.get(key);
    if (!offer || pack.end !== file.statSync().size) throw malformed("a session");
    this.#awaited.delete(key);
    try {
      new Limits().add(pack);
      await checkNames(pack);
      const session = this.context.survey.sessions.get(key);
      await (session?.transcript || session?.kept ? this.#merge(pack, offer) : this.#add(pack, offer));
    } catch (error) {
      if (isDiskFull(error)) throw error;
      this.context.report.failures.push(`cannot take ${stemOf(pack.manifest)}: ${messageOf(error)}`);
    }
    this.context.ledger.touch();
  }

  async #add(pack: Pack, offer: Offer): Promise<void> {
    const { store, ledger, survey } = this.context;
    const key = sessionKey(offer.manifest);
    const manifest = localManifest(store.settings, offer.manifest, true);
    const known = survey.sessions.get(key);
    const parts = whole(pack, offer.files, new Map(), []);
    await Intake.run(store, (intake) => intake.add({ manifest, parts }, undefined, { isSplitOff: () => false }));
    const paths = [copyFile(manifest)];
    const files = offer.files.filter(({ name }) => byName({ manifest, parts }).has(name));
    const edits = offer.edits.length > 0 ? offer.edits : undefined;
    const state: Partial<Entry> = { files, paths, pathStamp: pathStampOf({}, paths), updated: manifest.updated, edits };
    Object.assign(ledger.sessions[key], state, { isReceived: true, loss: undefined, seen: undefined });
    this.context.note(key, known ? "continued" : "new");
  }

  async #merge(pack: Pack, offer: Offer): Promise<void> {
    const { ledger, report } = this.context;
    const key = sessionKey(offer.manifest);
    const entry = ledger.sessions[key];
    // The session may have been opened or continued since the sync began.
    using store = new Store();
    const session = await store.session(offer.manifest);
    if (!session) return;
    const starts = asObject(pack.manifest.carried?.starts);
    const isPlain = (entry.files ?? []).every(({ name, size, isTranscript }) =>
      !isTranscript || (starts[name] ?? size) === size
    );
    const newEdits = offer.edits.filter((edit) => !entry.edits?.includes(edit));
    if (!isPlain && newEdits.some((edit) => offer.manifest.updated <= parseInt(edit))) {
      report.notes.push(`${session.hash} was edited on another machine; this copy stays as it is, and is not sent on`);
      return this.#settle(key);
    }
    Object.assign(entry, {
      isChanging: !isPlain || entry.isChanging,
      isReceived: true,
      seen: undefined,
      pathStamp: undefined,
    });
    ledger.touch();
    if (!isPlain) ledger.save();

    const manifest = localManifest(store.settings, offer.manifest, true);
    const rules = this.#rules(!isPlain && newEdits.length > 0);
    const { outcome, branch } = await withExactFiles(store, session, (version) => {
      const parts = whole(pack, offer.files, byName(version), entry.dropped ?? []);
      return Intake.run(store, (intake) => intake.add({ manifest, parts }, session, rules));
    });
    report.notes.push(...store.takeWarnings());
    if (outcome === "waiting") {
      report.notes.push(`${session.hash} is open, and gets the other side's part at a sync after its end`);
    } else if (newEdits.length > 0) entry.edits = offer.edits;
    if (outcome === "known") this.#settle(key);
    else if (outcome !== "waiting") this.context.note(key, branch ? "split" : "continued");
    if (branch) {
      report.notes.push(`${session.hash} went on in both places, and is now ${session.hash} and ${stemOf(branch)}`);
    }
  }

  /**
   * With `isOutdated`, the user has edited the session on another machine, so messages that only our version has are
   * not sent on.
   */
  #rules(isOutdated: boolean): IntakeRules {
    const { ledger, survey, peerId } = this.context;
    return {
      prefers: isOutdated ? "theirs" : undefined,
      isSplitOff: (name) => sessionKey(name) in ledger.sessions || this.#digests.has(fingerprint(sessionKey(name))),
      isRemoved: (name) =>
        ledger.sessions[sessionKey(name)]?.loss === "removed" && !survey.sessions.has(sessionKey(name)),
      branchFields: (isOurs) => isOurs ? { local_only: isOutdated || undefined } : this.context.hostFields(peerId),
    };
  }
}

/**
 * The other side's files, put together from the starts that we have and the rest that it sent. Each is checked as it is
 * read.
 */
function whole({ manifest, parts }: Pack, offered: FileState[], own: Map<string, Part>, dropped: string[]): Part[] {
  return parts.flatMap((part): Part[] => {
    const name = portableName(part.path, manifest.id);
    const [state, start] = [
      offered.find((each) => each.name === name),
      asInteger(asObject(manifest.carried?.starts)[name]) ?? 0,
    ];
    if (part.ancestor || dropped.includes(name)) return part.ancestor ? [part] : [];
    if (!state || start + part.size !== state.size) throw new UserError("it changed while it was sent; sync again");
    async function* content(): AsyncGenerator<Uint8Array> {
      if (start > 0) yield* slice(own.get(name)?.content() ?? [], 0, start);
      yield* part.content();
    }
    return [{ ...part, content: () => verified(content(), state) }];
  });
}
