/** What one session did with one model in a few minutes of one day. */
export interface Slice {
  /** The key of the session. */
  session: string;
  /** The times of its first and last event. */
  first: number;
  last: number;
  /** Its active time, which includes the short gaps around it. */
  from: number;
  to: number;
  /** Empty if unknown. */
  model: string;
  prompts: number;
  commands: number;
  commits: number;
  input: number | null;
  output: number | null;
  cacheRead: number | null;
  cacheWrite: number | null;
}

/** A sum that is unknown only while all of its parts are. */
export function plus(sum: number | null, more: number | null): number | null {
  return more === null ? sum : (sum ?? 0) + more;
}
