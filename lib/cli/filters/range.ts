import { type Period, requirePeriod } from "../../core/dates/period.ts";
import { messageOf, UsageError } from "../../core/errors.ts";
import { formatLocal } from "../../core/time.ts";
import type { Filter } from "../../store/types.ts";
import type { Args } from "../args.ts";

/** What `--since` and `--until` ask for. */
export function rangeOf(args: Args): Pick<Filter, "since" | "until"> {
  const periodOf = (name: string, range?: { start?: number }): Period | undefined => {
    try {
      return args.has(name) ? requirePeriod(args.text(name)!, Date.now(), range) : undefined;
    } catch (error) {
      throw new UsageError(`--${name}: ${messageOf(error)}`);
    }
  };
  const since = periodOf("since")?.first;
  const until = periodOf("until", { start: since })?.last;
  if (since === undefined || until === undefined || since <= until) return { since, until };
  throw new UsageError(`--since (${formatLocal(since)}) is after --until (${formatLocal(until)})`);
}
