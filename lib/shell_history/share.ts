/** Agents may always have this many lines. */
const LEAST_LINES = 250;

/** An entry of ours that is in the file, or wants to be. */
export interface Claim {
  lines: number;
  /** When the command last ran, in milliseconds. */
  used: number;
  lookAround: boolean;
}

/**
 * The claims that get room: a quarter of the user's lines, and no more than the `free` entries that a new shell loads.
 */
export function withinShare<T extends Claim>(claims: T[], userLines: number, free: number): Set<T> {
  let room = Math.max(LEAST_LINES, Math.floor(userLines / 4));
  const byPriority = claims.toReversed().sort((a, b) => Number(a.lookAround) - Number(b.lookAround) || b.used - a.used);
  return new Set(byPriority.filter(({ lines }) => lines <= room && (room -= lines, true)).slice(0, Math.max(0, free)));
}
