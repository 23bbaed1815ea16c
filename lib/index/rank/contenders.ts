// Adjusts the text scores of matching sessions by their age, directory, star and the time that the query mentions.
import { isWithin } from "../../core/paths.ts";
import { nameOfKey, type Session } from "../../core/session.ts";
import { DAY } from "../../core/time.ts";
import type { TimeHint } from "../../core/words/time_hint.ts";
import type { Index } from "../db/database.ts";
import { LIST } from "../db/schema.ts";
import { type Filter, Where, whereActive, whereSession } from "../query/where.ts";

export interface Contender {
  /** The session's number in the word index. */
  owner: number;
  key: string;
  score: number;
  updated: number;
  /** It was active at the time that the query mentions. */
  isTimely?: boolean;
  /** The placeholder session of a handoff log whose real session is unknown. */
  standIn?: Session;
}

export interface Circumstances {
  filter: Filter;
  /** The worktrees of the repository in which the user is. */
  nearDirs: string[];
  when?: TimeHint;
  /** When an owner's best passage was written, or 0. */
  timeOf(owner: number): number;
  standInPasses(standIn: Session): boolean;
}

/** These factors are close to 1, so that they decide only among sessions that match about equally well. */
const FACTORS = { near: 1.1, starred: 1.08, scripted: 0.85, newest: 1.04 };
const RECENCY_HALF_LIFE = 30 * DAY;
/** A session of the time that the query mentions has its score multiplied by this. */
const TIMELY = 2.5;

/** The sessions that pass the filter, best first. It returns at least `count` of them if that many exist. */
export function bestContenders(
  words: Index,
  index: Index,
  scores: Float32Array,
  count: number,
  circumstances: Circumstances,
): Contender[] {
  const mostGain = FACTORS.near * FACTORS.starred * FACTORS.newest * (circumstances.when ? TIMELY : 1);
  const waiting = byScore(scores);
  let found: Contender[] = [];
  // Looking a session up takes time, so this stops once none of the others could be among the best.
  for (let size = 2 * count; waiting.length > 0; size *= 4) {
    const toBeat = found[count - 1]?.score ?? 0;
    const owners = waiting.splice(0, size).filter((owner) => scores[owner] * mostGain >= toBeat);
    if (owners.length === 0) break;
    found = [...found, ...lookUp(words, index, owners, scores, circumstances)]
      .sort((a, b) => b.score - a.score || b.updated - a.updated || (a.key < b.key ? -1 : 1));
  }
  return found;
}

/** The owners that have a score, the highest first. */
function byScore(scores: Float32Array): number[] {
  // Each score is packed with its owner into one number, since plain numbers sort many times faster.
  const packed = [];
  for (let owner = 1; owner < scores.length; owner++) {
    if (scores[owner] > 0) packed.push(Math.ceil(scores[owner] * 2 ** 16) * scores.length + owner);
  }
  return Array.from(Float64Array.from(packed).sort().reverse(), (both) => both % scores.length);
}

function lookUp(
  words: Index,
  index: Index,
  owners: number[],
  scores: Float32Array,
  { filter, nearDirs, when, timeOf, standInPasses }: Circumstances,
): Contender[] {
  const named = words.json<[owner: number, key: string, standIn: Session | null][]>(
    `SELECT json_group_array(json_array(id, key, json(iif(revision IS NULL, stand_in)))) FROM owners WHERE id IN ${LIST}`,
    JSON.stringify(owners),
  );
  const keys = named.map(([, key]) => key);
  const known = index.withLookups(keys.length, () => sessionsInBrief(index, keys, filter));
  const now = Date.now();
  return named.flatMap(([owner, key, standIn]) => {
    const session = known[key] ??
      (standIn && nameOfKey(key).tool === "log" && standInPasses(standIn) ? standIn : undefined);
    if (!session) return [];
    const { updated = 0, starred, headless, dir } = session;
    const timeliness = when?.nearness(timeOf(owner) || updated) ?? 0;
    const score = scores[owner] * (1 + (TIMELY - 1) * timeliness) *
      (dir && nearDirs.some((near) => isWithin(dir, near)) ? FACTORS.near : 1) *
      (starred ? FACTORS.starred : headless ? FACTORS.scripted : 1) *
      (1 + (FACTORS.newest - 1) * 0.5 ** (Math.max(0, now - updated) / RECENCY_HALF_LIFE));
    return { owner, key, score, updated, isTimely: timeliness === 1, standIn: known[key] ? undefined : standIn! };
  });
}

/** What ranking needs of those of these sessions that pass the filter, by their keys. */
function sessionsInBrief(
  index: Index,
  keys: string[],
  filter: Filter,
): Record<string, Pick<Session, "updated" | "starred" | "headless" | "dir">> {
  const where = whereActive(whereSession(new Where(), filter), filter);
  return index.json(
    `SELECT json_group_object(s.key, json_object('updated', updated, 'starred', starred, 'headless', headless, 'dir', dir))
     FROM json_each(?) wanted CROSS JOIN sessions s INDEXED BY sessions_in_brief ON s.key = wanted.value
     WHERE ${where}`,
    JSON.stringify(keys),
    ...where.values,
  );
}
