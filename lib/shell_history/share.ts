/** Agents may always have this many lines. */
const LEAST_LINES = 250;

/** An agent's entry that is in the history file, or is to be added. */
export interface Claim {
  lines: number;
  /** When the command last ran, in milliseconds. */
  used: number;
  lookAround: boolean;
}

/**
 * Chooses the entries that get room, preferring recent ones that do more than look around. Together they take at most a
 * quarter of `userLines`, or `LEAST_LINES` if that is more, and there are at most `free` of them.
 */
export function withinShare<T extends Claim>(claims: T[], userLines: number, free: number): Set<T> {
  let room = Math.max(LEAST_LINES, Math.floor(userLines / 4));
  const byPriority = claims.toReversed().sort((a, b) => Number(a.lookAround) - Number(b.lookAround) || b.used - a.used);
  const granted = new Set<T>();
  for (const claim of byPriority) {
    if (granted.size >= free) break;
    if (claim.lines > room) continue;
    room -= claim.lines;
    granted.add(claim);
  }
  return granted;
}
