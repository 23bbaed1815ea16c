import { retentionReader } from "../../agents/registry.ts";
import { birthOf, isSymlink } from "../../core/files.ts";
import { isWithin } from "../../core/paths.ts";
import { type Session, sessionKey } from "../../core/session.ts";
import { MISSING } from "../../core/stamps.ts";
import { DAY, HOUR } from "../../core/time.ts";
import { isStarredElsewhere } from "../../marks/kept/folder.ts";
import { readSightings, type Sighting, writeSightings } from "../../marks/sightings.ts";
import type { Index } from "../db/database.ts";
import type { Followed } from "./roots.ts";

/** Tells, during one refresh, which sessions the user deleted by removing their transcripts. */
export class RemovalWatch {
  #stored?: Map<string, Sighting>;
  readonly #changes = new Map<string, Sighting | undefined>();
  readonly #births = new Map<string, number>();
  readonly #retention = retentionReader();

  constructor(private readonly index: Index, private readonly roots: Followed[]) {}

  /**
   * Notes that the session has a transcript. `sighting` is the last such note as the index holds it, and the new one is
   * returned. If they are equal, nothing is written.
   */
  sawTranscript(session: Session, before: string | null): string {
    // A folder outside the home may be known only through a variable, which the next command can lack.
    const mayVanish = !isWithin(session.transcript!, session.home);
    // Whole hours, so that a session in use changes the file rarely.
    const expires = mayVanish ? 0 : Math.floor(this.#expiry(session) / HOUR) * HOUR;
    const sighting = JSON.stringify({ expires, homeBorn: this.#birthOf(session.home) });
    const key = sessionKey(session);
    if (sighting !== before && sighting !== JSON.stringify(this.#sightingOf(key))) {
      this.#changes.set(key, JSON.parse(sighting));
    }
    return sighting;
  }

  /**
   * For a session without a transcript, the time at which xmarks found that the user had deleted it. Undefined if it
   * merely expired.
   */
  removalOf(session: Session): number | undefined {
    const key = sessionKey(session);
    const sighting = this.#sightingOf(key);
    if (!sighting) return undefined;
    const isStarred = session.starred || isStarredElsewhere(session);
    if (sighting.removedAt !== undefined && !isStarred) return sighting.removedAt;
    const now = Date.now();
    // The user may have shortened the retention since.
    const expires = Math.min(sighting.expires ?? Infinity, this.#expiry(session));
    if (isStarred || now >= expires) return void this.#changes.set(key, undefined);
    if (!this.#seesWholeHome(session.tool, sighting.homeBorn)) return undefined;
    this.#changes.set(key, { ...sighting, removedAt: now });
    return now;
  }

  /** Drops the note on a session of which nothing is left. */
  forget(key: string): void {
    if (this.#sightingOf(key)) this.#changes.set(key, undefined);
  }

  async save(): Promise<void> {
    // In a sandbox the answer is still right, and a later command stores it.
    if (this.#changes.size > 0) await writeSightings(this.#changes).catch(() => {});
  }

  #sightingOf(key: string): Sighting | undefined {
    return (this.#stored ??= readSightings()).get(key);
  }

  #birthOf(home: string): number {
    return this.#births.get(home) ?? this.#births.set(home, birthOf(home)).get(home)!;
  }

  #expiry(session: Session): number {
    const { updated = 0, idleSince = updated } = session;
    const { days, byCount } = this.#retention(session);
    return idleSince + (byCount ? 0 : days * DAY);
  }

  /** False if the home is missing, out of scope, made anew, or partly unreadable. A transcript may then be safe. */
  #seesWholeHome(tool: string, born: number): boolean {
    const home = this.roots.find((root) => root.source.name === tool && this.#birthOf(root.home) === born)?.home;
    if (!home || this.index.value("SELECT 1 FROM entries WHERE problem IS NOT NULL AND home = ?", home)) return false;
    const missing = this.index.column<string>(
      "SELECT w.path FROM watched w CROSS JOIN entries e ON e.id = w.entry WHERE w.stamp = ? AND e.home = ?",
      MISSING,
      home,
    );
    // A symlink without its target may lead to a disk that is not mounted.
    return !missing.some(isSymlink);
  }
}
