import type { Access } from "./access.ts";

/** The part of the Store that tells whether anything has changed. */
export class Generation {
  constructor(private readonly access: Access) {}

  /** Stays the same for as long as no transcript, kept copy, row or deletion changes. */
  current(): Promise<string | undefined> {
    return this.access.ask({ depth: "everything" }, (index) => index.meta("generation"));
  }
}
