import type { EventTable } from "../db/schema.ts";

/** What one refresh has touched, and must settle before it commits. */
export class Changes {
  /** Sessions whose row in `sessions` must be made anew. */
  readonly sessions = new Set<string>();
  /** Keys that several files hold, or held. */
  readonly contested: Record<EventTable, Set<number>> = {
    prompts: new Set(),
    replies: new Set(),
    commands: new Set(),
    edits: new Set(),
  };

  /** `deleted` are the sessions of which nothing may be stored. */
  constructor(readonly deleted: Set<string>) {}
}
