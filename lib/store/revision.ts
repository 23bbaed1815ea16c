import { sessionKey, type SessionName } from "../core/session.ts";
import { revisionOf } from "../index/query/sessions.ts";
import type { Access } from "./access.ts";

/** The part of the Store that tells whether one session has changed. */
export class Revision {
  constructor(private readonly access: Access) {}

  /** Stays the same for as long as the session's files and row do. */
  of(session: SessionName): Promise<number | undefined> {
    const key = sessionKey(session);
    return this.access.ask(
      { depth: "ids", about: [key] },
      (index) => revisionOf(index, key),
    );
  }
}
