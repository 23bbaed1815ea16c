import { UsageError } from "../errors.ts";

/** Lets the user choose a session, starting from a search for `words`. Gives its id, or undefined if they cancel. */
export function pickSession(_words: string[]): Promise<string | undefined> {
  throw new UsageError("give the hash of a session; xl lists them");
}
