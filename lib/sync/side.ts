// One machine's part in a sync. The machine that began it drives both sides: its own directly, and the other by calls.
import type { Filters } from "./filters.ts";
import type { Identity } from "./identity.ts";
import type { SentLog } from "./logs.ts";
import type { Machines } from "./machines.ts";
import type { Listing, Offer, Want } from "./messages.ts";
import type { Report } from "./report.ts";

export interface Terms {
  peer: Identity;
  machines: Machines;
  /** Further filters for this sync alone. */
  filters: Filters;
  isDry: boolean;
}

/** What a listing has that a side may lack. */
export interface Wanted {
  sessions: number[];
  logs: string[];
}

export interface Surveyed {
  /** Two sides with the same digest have nothing to send to each other. */
  digest: number;
  /** A digest of this side's files. It is absent while work is left that no change on disk would reveal. */
  state?: number;
}

export interface Side {
  /** Waits until no other sync is at work on this side. */
  begin(terms: Terms): Promise<void>;
  /** A quick look. It gives the `state` of an earlier survey if nothing has changed since. */
  glance(): Promise<number>;
  survey(): Promise<Surveyed>;
  listing(): Promise<Listing>;
  /** The user has agreed, so the side may now change. */
  agree(): Promise<void>;
  wanted(listing: Listing): Promise<Wanted>;
  offers(prints: number[]): Promise<Offer[]>;
  accept(offers: Offer[]): Promise<Want[]>;
  packs(wants: Want[]): AsyncIterable<Deno.FsFile>;
  store(packs: AsyncIterable<Deno.FsFile>): Promise<void>;
  logs(hashes: string[]): Promise<SentLog[]>;
  acceptLogs(logs: SentLog[]): Promise<void>;
  report(): Promise<Report>;
}
