import { sessionKey } from "../core/session.ts";
import type { Store } from "../store/store.ts";
import type { Filter } from "../store/types.ts";
import type { Args } from "./args.ts";
import { filterOf, patternOf } from "./filters.ts";
import { tracedSessions } from "./traces.ts";

/** The filter of all flags, narrowed to the sessions that `xl` would list for the words, `--file` and `--commit`. */
export async function filterWithWords(args: Args, store: Store): Promise<Filter> {
  const filter = await filterOf(args, store);
  if (args.has("file") || args.has("commit")) filter.keys = await tracedSessions(args, store, filter);
  const pattern = await patternOf(args);
  if (pattern) filter.keys = (await store.sessions({ keys: filter.keys, pattern })).map(sessionKey);
  return filter;
}
