// Decides what the other side may have, and gives it. Nothing leaves this machine by another way.
import { namelessFile } from "../archive/bundle.ts";
import { withExactFiles } from "../archive/exact.ts";
import { slice } from "../archive/parts.ts";
import { whereabouts } from "../archive/whereabouts.ts";
import { messageOf } from "../core/errors.ts";
import { withTilde } from "../core/paths.ts";
import { nameOfKey, type Session } from "../core/session.ts";
import { fingerprint } from "../core/text.ts";
import { deletedRecords } from "../marks/deletions.ts";
import { isDiskFull } from "../marks/kept/folder.ts";
import { packInto, type Part } from "../marks/kept/pack.ts";
import type { Store } from "../store/store.ts";
import { beginsWith, byName } from "./files.ts";
import { accountOfOrigin, passes } from "./filters.ts";
import type { Ledger } from "./ledger.ts";
import type { Rule } from "./machines.ts";
import { type Marks, retractions } from "./marks.ts";
import type { Listing, Offer, Want } from "./messages.ts";
import type { Report } from "./report.ts";
import { isDeletedIn, sendableFiles, type Survey } from "./survey.ts";

export class Sender {
  /** The keys of the sessions that may go. */
  readonly allowed = new Set<string>();
  /** The ids of the sessions of which nothing may go. */
  readonly withheld = new Set<string>();
  /** How many sessions each rule leaves out. */
  readonly leftOut = new Map<Rule, number>();
  readonly listing: Listing["sessions"] = [];
  readonly #keys = new Map<number, string>();

  constructor(
    private readonly store: Store,
    private readonly ledger: Ledger,
    private readonly survey: Survey,
    readonly rules: Rule[],
    private readonly ownId: string,
  ) {
    for (const [key, entry] of Object.entries(ledger.sessions)) {
      const session = survey.sessions.get(key);
      const isShown = session && !session.removedAt && !survey.skipped.has(key);
      if (isShown && this.#mayGo(key, session)) {
        this.allowed.add(key);
        this.#list(key, entry.digest, false);
        continue;
      }
      if (session || entry.loss !== "expired") this.withheld.add(nameOfKey(key).id);
      // A session that was unstarred or deleted has left the filter, but a side that has it must learn that.
      if (isDeletedIn(entry)) this.#list(key, entry.digest, rules.length > 0);
      else if (isShown && Object.keys(this.#retractions(key)).length > 0) {
        this.#list(key, fingerprint(JSON.stringify(this.#retractions(key))), true);
      }
    }
    for (const { id } of [...survey.marks.deletions.names(), ...[...survey.skipped].map(nameOfKey)]) {
      this.withheld.add(id);
    }
  }

  #list(key: string, digest: number, isBare: boolean): void {
    this.#keys.set(fingerprint(key), key);
    this.listing.push([fingerprint(key), digest, isBare ? 1 : 0]);
  }

  #mayGo(key: string, session: Session): boolean {
    if (this.rules.length === 0 && !this.survey.marks.lines.get(key)?.includes('"local_only"')) return true;
    const row = this.survey.marks.row(key);
    // A third machine's filters do not apply to a conversation that was held only on this one.
    const isOursAlone = !row?.host_id && !this.ledger.sessions[key].isReceived;
    const rule = this.rules.find(({ filters, setBy }) =>
      !(setBy && isOursAlone) && !passes(filters, session, row, this.ownId)
    );
    if (rule) this.leftOut.set(rule, (this.leftOut.get(rule) ?? 0) + 1);
    return !rule && row?.local_only !== true;
  }

  #retractions(key: string): Marks {
    return retractions(this.survey.marks.stamp(key, this.survey.sessions.has(key)));
  }

  /** The offers for these entries of the listing. */
  offers(prints: number[]): Offer[] {
    return prints.flatMap((print) => this.#keys.get(print) ?? []).map((key): Offer => {
      const [name, entry] = [nameOfKey(key), this.ledger.sessions[key]];
      if (!this.allowed.has(key)) {
        const records = isDeletedIn(entry) ? deletedRecords(name) : [];
        const manifest = { ...name, home: "~", updated: 0 };
        return { manifest, marks: this.#retractions(key), files: [], edits: [], knownEdits: [], isBare: true, records };
      }
      const [session, row] = [this.survey.sessions.get(key)!, this.survey.marks.row(key)];
      const { home, updated = 0, dir, agentTitle: title, firstPrompt, prompts, headless } = session;
      const origin = { host: row?.host_id ?? this.ownId, account: accountOfOrigin(session, row) };
      const carried = { ...whereabouts(session), ...origin, firstPrompt, prompts, headless };
      return {
        manifest: {
          ...name,
          home: withTilde(home),
          updated: Math.floor(updated),
          dir,
          name: session.name,
          title,
          carried,
        },
        marks: this.survey.marks.stamp(key, true),
        files: sendableFiles(entry),
        edits: entry.edits ?? [],
        knownEdits: entry.knownEdits ?? [],
        isBare: false,
        records: [],
      };
    });
  }

  /** A pack for each session, in which each file begins where the asker's ends. Each is closed when the next is taken. */
  async *packs(wants: Want[], report: Report): AsyncGenerator<Deno.FsFile> {
    for (const want of wants.filter(({ key }) => this.allowed.has(key))) {
      const session = this.survey.sessions.get(want.key)!;
      const file = namelessFile();
      try {
        const isPacked = await this.#pack(file, session, want, report).then(() => true, (error) => {
          if (isDiskFull(error)) throw error;
          report.failures.push(`cannot send ${session.hash}: ${messageOf(error)}`);
        });
        if (isPacked) yield file;
      } finally {
        file.close();
      }
    }
  }

  #pack(file: Deno.FsFile, session: Session, { key, has }: Want, report: Report): Promise<void> {
    return withExactFiles(this.store, session, async (version) => {
      const own = byName(version);
      const parts: Part[] = [];
      const starts: Record<string, number> = {};
      for (const { name, size, hash } of sendableFiles(this.ledger.sessions[key])) {
        const [part, theirs] = [own.get(name), has.find((each) => each.name === name)];
        if (!part) continue;
        const isStart = theirs && (theirs.hash === hash || (theirs.size < size && await beginsWith(part, theirs)));
        const start = starts[name] = isStart ? theirs.size : 0;
        parts.push({ ...part, content: () => start < size ? slice(part.content(), start, size) : [] });
      }
      for (const part of has.length > 0 ? [] : version.parts.filter(({ ancestor }) => ancestor)) {
        if (this.#mayLend(part)) parts.push(part);
        else {report.notes.push(
            `${session.hash} was forked from a session that stays behind, so its copy cannot be resumed`,
          );}
      }
      await packInto(file, { ...version.manifest, carried: { starts } }, parts);
    });
  }

  /**
   * Whether a fork may take its ancestor's file along. That file holds all of the other session, so that session must
   * be allowed too.
   */
  #mayLend({ path }: Part): boolean {
    const isOf = (id: string): boolean => path.includes(id);
    if (this.rules.length === 0) return ![...this.withheld].some(isOf);
    return [...this.allowed].some((key) => isOf(nameOfKey(key).id));
  }
}
