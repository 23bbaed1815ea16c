// This machine's side of a sync. What it is given may come from the other machine, so each method checks it.
import { completeSessions } from "../archive/restore.ts";
import { splitOffEarlierCopies } from "../archive/set_aside.ts";
import { asArray, asObject } from "../core/json.ts";
import { withLock } from "../core/lock.ts";
import { nameOfKey } from "../core/session.ts";
import { fingerprint, plural } from "../core/text.ts";
import { eraseOutdated } from "../deletion/delete.ts";
import { readRows, type SessionRow, withRowsLock, writeRows } from "../marks/rows.ts";
import { Generation } from "../store/generation.ts";
import type { Store } from "../store/store.ts";
import { checkedFilters, isEmpty } from "./filters.ts";
import type { Host } from "./hosts.ts";
import { checkedIdentity, type Identity } from "./identity.ts";
import { Ledger, stampOfLedger } from "./ledger.ts";
import { checkedLogs, deliverWaitingLogs, Logs, type SentLog, stampOfLogs } from "./logs.ts";
import { checkedMachines, hostLabels, knownMachines, rulesFor, storeMachines, withLater } from "./machines.ts";
import {
  checkedListing,
  checkedOffer,
  checkedWants,
  type Listing,
  numbersIn,
  type Offer,
  type Want,
} from "./messages.ts";
import { Receiver } from "./receiver.ts";
import { type Change, CHANGES, emptyReport, type Report } from "./report.ts";
import { Sender } from "./sender.ts";
import type { Side, Surveyed, Terms, Wanted } from "./side.ts";
import { syncDir, textsIn } from "./state_files.ts";
import { isDeletedIn, Survey } from "./survey.ts";

/** Long enough for another sync that is not a first one. */
const WAIT_SECONDS = 120;

export class LocalSide implements Side, Disposable {
  /** These fields are set by `begin` or by `survey`. */
  #terms!: Terms;
  #ledger!: Ledger;
  #logs!: Logs;
  #receiver!: Receiver;
  sender!: Sender;
  current!: Survey;
  #labels: Record<string, string> = {};
  #unlock?: () => void;
  readonly #report: Report = emptyReport();
  readonly #changes = new Map<string, Change>();

  constructor(
    private readonly data: Store,
    private readonly own: Identity,
    /** The hosts, with any filters to which the user has yet to agree. */
    private readonly hosts: () => Host[],
    private readonly onProgress?: (done: number, total: number) => void,
  ) {}

  async begin(given: Terms): Promise<void> {
    const { peer, machines, filters, isDry } = asObject(given);
    if (isDry !== true) await this.#lock();
    const all = withLater(knownMachines(this.own, this.hosts()), checkedMachines(machines), this.own.id);
    this.#terms = {
      peer: checkedIdentity(peer),
      machines: all,
      filters: checkedFilters(filters),
      isDry: isDry === true,
    };
  }

  #lock(): Promise<void> {
    return new Promise((locked, failed) => {
      const hold = (): Promise<void> => new Promise((unlock) => (this.#unlock = unlock, locked()));
      withLock(`${syncDir()}/running`, hold, WAIT_SECONDS).catch(failed);
    });
  }

  [Symbol.dispose](): void {
    this.#unlock?.();
  }

  async glance(): Promise<number> {
    if (!this.#terms.isDry) {
      // On a machine without hooks, no background job does this.
      await splitOffEarlierCopies(this.data);
      await eraseOutdated(this.data);
      await deliverWaitingLogs(this.data);
    }
    return fingerprint(`${await this.#inputs()} ${stampOfLedger()}`);
  }

  /** A digest of everything that a survey reads, apart from the ledger. */
  async #inputs(): Promise<string> {
    return `${await this.data.part(Generation).current()} ${stampOfLogs()} ${JSON.stringify(this.#terms)}`;
  }

  async survey(): Promise<Surveyed> {
    const { peer, machines, filters, isDry } = this.#terms;
    const [store, ledger] = [this.data, this.#ledger ??= new Ledger(isDry)];
    const waiting = (): string[] => Object.keys(ledger.sessions).filter((key) => ledger.sessions[key].isChanging);
    store.outdate();
    // These sessions were open when their new messages arrived, so they may still lack them.
    if (!isDry) await completeSessions(store, waiting().map(nameOfKey));
    const inputs = await this.#inputs();
    this.#logs = new Logs(store, ledger);
    const survey = this.current = await Survey.take(store, ledger, this.onProgress);
    const rules = [...rulesFor(machines, this.own, peer), ...isEmpty(filters) ? [] : [{ filters }]];
    this.sender = new Sender(store, ledger, survey, rules, this.own.id);
    this.#receiver = new Receiver({
      store,
      ledger,
      survey,
      report: this.#report,
      peerId: peer.id,
      note: (key, change) => this.#note(key, change),
      hostFields: (id) => this.#hostFields(id),
    });
    const { sessions, logs } = await this.listing();
    const sum = sessions.reduce((sum, [print, digest]) => sum + BigInt(print) * BigInt(digest), 0n);
    const state = waiting().length > 0 ? undefined : fingerprint(`${inputs} ${stampOfLedger()}`);
    return { digest: fingerprint(`${sum} ${logs}`), state };
  }

  listing(): Promise<Listing> {
    return Promise.resolve({ sessions: this.sender.listing, logs: this.#logs.sendable(this.sender) });
  }

  async agree(): Promise<void> {
    await storeMachines(this.#terms.machines);
    this.#labels = hostLabels(this.#terms.machines, this.hosts(), this.own.id);
    if (this.#ledger.labels === JSON.stringify(this.#labels)) return;
    await withRowsLock(() => {
      const rows = Array.from(readRows().rows, ([key, line]): [string, SessionRow] => [key, JSON.parse(line)]);
      const renamed = rows.filter(([, { host, host_id }]) => host_id && (this.#labels[host_id] ?? host) !== host);
      writeRows(new Map(renamed.map(([key, row]) => [key, { ...row, ...this.#hostFields(row.host_id) }])));
    });
    this.#ledger.labels = JSON.stringify(this.#labels);
    this.#ledger.touch();
    this.#ledger.save();
  }

  #hostFields(id: string | undefined): Partial<SessionRow> {
    const host = id && Object.hasOwn(this.#labels, id) ? this.#labels[id] : undefined;
    return { host, host_id: host && id };
  }

  #note(key: string, change: Change): void {
    const earlier = this.#changes.get(key);
    if (!earlier || CHANGES.indexOf(change) < CHANGES.indexOf(earlier)) this.#changes.set(key, change);
  }

  wanted(listing: Listing): Promise<Wanted> {
    const { sessions, logs } = checkedListing(listing);
    return Promise.resolve({ sessions: this.#receiver.wanted(sessions), logs: this.#logs.wanted(logs) });
  }

  offers(prints: number[]): Promise<Offer[]> {
    return Promise.resolve(this.sender.offers(numbersIn(prints)));
  }

  accept(offers: Offer[]): Promise<Want[]> {
    const known = asArray(offers).flatMap((offer) => checkedOffer(offer) ?? []);
    if (known.length < asArray(offers).length) {
      this.#report.failures.push("some sessions are of an unknown agent; update xmarks");
    }
    return this.#receiver.accept(known);
  }

  packs(wants: Want[]): AsyncIterable<Deno.FsFile> {
    return this.sender.packs(checkedWants(wants), this.#report);
  }

  async store(packs: AsyncIterable<Deno.FsFile>): Promise<void> {
    for await (const file of packs) await this.#receiver.store(file);
    this.#ledger.save();
  }

  logs(hashes: string[]): Promise<SentLog[]> {
    const asked = new Set(textsIn(hashes));
    return Promise.resolve(
      this.#logs.sendable(this.sender).filter((hash) => asked.has(hash)).map((hash) => this.#logs.read(hash)),
    );
  }

  async acceptLogs(logs: SentLog[]): Promise<void> {
    const gone = Object.entries(this.#ledger.sessions).filter(([, entry]) =>
      isDeletedIn(entry) || entry.loss === "removed"
    );
    const ids = [...gone.map(([key]) => nameOfKey(key)), ...this.current.marks.deletions.names()].map(({ id }) => id);
    this.#report.logs += await this.#logs.accept(checkedLogs(logs), new Set(ids));
    this.#ledger.save();
  }

  report(): Promise<Report> {
    const sessions = Object.fromEntries(
      Map.groupBy(this.#changes.values(), (change) => change).entries().map(([change, { length }]) => [change, length]),
    );
    const leftOut = Array.from(this.sender.leftOut).filter(([{ setBy }]) => setBy)
      .map(([{ setBy }, count]) => `the filters that ${setBy} has set keep back ${plural(count, "session")}`);
    const notes = [...this.#report.notes, ...leftOut, ...this.data.takeWarnings()];
    return Promise.resolve({
      ...this.#report,
      sessions,
      notes: [...new Set(notes)],
      failures: [...new Set(this.#report.failures)],
    });
  }
}
