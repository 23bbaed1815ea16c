import { HOUR, MINUTE } from "../../core/time.ts";

/** What the times in one file have been so far. It is stored between passes. */
export interface Times {
  first: number;
  /** When the file was last active. */
  updated: number;
  /** The latest time so far, which keeps events in their order when a clock is set back. */
  latest: number;
}

export type FileTimes = Pick<Deno.FileInfo, "ctime" | "mtime">;

/** Clocks of machines that share a disk differ, and a file may grow while it is read. */
const SLACK = 10 * MINUTE;
/** The start of 2010. A clock that has lost its time starts again in 1970, 1980 or 2001. */
const FIRST_POSSIBLE = 1_262_304_000_000;

/** Mends the times in a file that was written under a wrong clock. */
export class Clock {
  readonly #lastPossible: number;
  /** When the file was last written, or 0 if its time is in the future too. */
  readonly modified: number;

  constructor(private readonly times: Times, info: FileTimes | undefined) {
    // Unlike the other times of a file, the time of its last change cannot be set.
    this.#lastPossible = Math.min(Date.now(), info?.ctime?.getTime() ?? Infinity) + SLACK;
    const modified = info?.mtime?.getTime() ?? 0;
    this.modified = modified > this.#lastPossible ? 0 : modified;
  }

  /** The time itself if it is possible, else that of the event before. */
  possible(time: number): number {
    if (time > 0 && time < FIRST_POSSIBLE) return this.times.updated;
    return time > this.#lastPossible ? this.times.updated || this.modified : time;
  }

  /** Notes that something happened at a possible time. */
  advance(time: number): void {
    const { times } = this;
    times.first ||= time;
    // A record that was merely written late is out of order by less than this.
    const wasSetBack = time < times.updated - HOUR && time >= times.first;
    if (time > times.updated || wasSetBack) times.updated = time;
    times.latest = Math.max(times.latest, time);
  }
}
