import type { Deletions } from "../../marks/deletions.ts";
import { type EventTable, forEachTable } from "../db/schema.ts";

/** What one refresh has touched, and must settle before it commits. */
export class Changes {
  /** The keys of the sessions that must be described anew. */
  readonly sessions = new Set<string>();
  /** The fingerprints of records that several files hold, or held. */
  readonly contested: Record<EventTable, Set<number>> = forEachTable(() => new Set());

  /** `deleted` are the sessions of which nothing may be stored. */
  constructor(readonly deleted: Deletions) {}
}
