import { daysFrom } from "../core/dates/days.ts";
import { nameOfKey } from "../core/session.ts";
import { formatLocal } from "../core/time.ts";
import type { Slice } from "../core/usage.ts";
import type { Store } from "../store/store.ts";
import type { Cost, PriceList } from "./prices.ts";
import { projectsOfSessions } from "./projects.ts";
import { allTokens, type Totals, totalsOf } from "./totals.ts";

const PERIODS = ["day", "week", "month"] as const;
export const GROUPINGS = [...PERIODS, "project", "agent", "model", "session"] as const;
export type Grouping = typeof GROUPINGS[number];
type Period = typeof PERIODS[number];

/** One row of the statistics. */
export interface Group {
  /** A date, path, name or session's key. Empty if unknown. */
  key: string;
  totals: Totals;
  cost?: Cost;
}

export function isPeriod(by: Grouping): by is Period {
  return PERIODS.some((period) => period === by);
}

export function groupOf(key: string, slices: Slice[], prices?: PriceList): Group {
  return { key, totals: totalsOf(slices), cost: prices?.costOf(slices) };
}

/** Periods are sorted oldest first. Other groups are sorted with the most active first. */
export async function groupsOf(store: Store, slices: Slice[], by: Grouping, prices?: PriceList): Promise<Group[]> {
  const groups: Group[] = [];
  Map.groupBy(slices, await keyMaker(store, by)).forEach((own, key) => groups.push(groupOf(key, own, prices)));
  const byKey = (a: Group, b: Group): number => a.key < b.key ? -1 : 1;
  const byUse = (a: Group, b: Group): number =>
    b.totals.active - a.totals.active || (allTokens(b.totals) ?? 0) - (allTokens(a.totals) ?? 0) || byKey(a, b);
  return groups.sort(isPeriod(by) ? byKey : byUse);
}

async function keyMaker(store: Store, by: Grouping): Promise<(slice: Slice) => string> {
  if (isPeriod(by)) return periodKeyMaker(by);
  if (by === "agent") return ({ session }) => nameOfKey(session).tool;
  if (by !== "project") return (slice) => slice[by];
  const projects = await projectsOfSessions(store);
  return ({ session }) => projects.get(session)?.path ?? "";
}

/** The local date as `YYYY-MM-DD`. */
export function dayOf(time: number): string {
  return formatLocal(time).slice(0, -" HH:MM".length);
}

function mondayOf(date: Date): Date {
  return daysFrom(date, -((date.getDay() + 6) % 7)).start;
}

/** Returns a function that gives the key of a slice's period. A week's key is the date of its Monday. */
function periodKeyMaker(by: Period): (slice: Slice) => string {
  const keys = new Map<number, string>();
  // Reusing one `Date`, and formatting each day only once, is several times faster.
  const date = new Date();
  return ({ first }) => {
    if (first <= 0) return "";
    date.setTime(first);
    const day = date.getFullYear() * 10_000 + date.getMonth() * 100 + date.getDate();
    if (!keys.has(day)) {
      const text = dayOf(by === "week" ? mondayOf(date).getTime() : first);
      keys.set(day, by === "month" ? text.slice(0, -"-DD".length) : text);
    }
    return keys.get(day)!;
  };
}
