import type { Flag } from "../../command.ts";
import { FILTER_FLAGS } from "../../filters.ts";

const NOT_ABOUT_SESSIONS = ["regex", "headless", "limit", "reverse", "json"];

/** The usual filters that choose whole sessions, for `sync` and `export`. */
export function sessionFlags(): Flag[] {
  return FILTER_FLAGS.filter(({ name }) => !NOT_ABOUT_SESSIONS.includes(name));
}
