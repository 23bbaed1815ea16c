/** Agents may always have this many lines. */
const LEAST_LINES = 250;

/** An entry of ours that is in the file, or wants to be. */
export interface Claim {
  lines: number;
  /** When the command last ran, in milliseconds. */
  used: number;
  lookAround: boolean;
}

/** The claims that get room. A quarter of the user's lines is at most a quarter of the file, even after trimming. */
export function withinShare<T extends Claim>(claims: T[], userLines: number): Set<T> {
  let room = Math.max(LEAST_LINES, Math.floor(userLines / 4));
  const byPriority = claims.toReversed().sort((a, b) => Number(a.lookAround) - Number(b.lookAround) || b.used - a.used);
  return new Set(byPriority.filter(({ lines }) => lines <= room && (room -= lines, true)));
}
